from samples import result

from tuilab.results.store import ResultWriter, Store


def test_results_wait_only_after_a_slow_write_and_none_is_lost(tmp_path, monkeypatch):
    store = Store(tmp_path)
    writer = ResultWriter(store)

    def stored_after(case):
        writer.add(result(case=case))
        return len(store.results("900"))

    monkeypatch.setattr(ResultWriter, "_QUICK", 1e9)
    assert [stored_after(case) for case in "ab"] == [1, 2]
    monkeypatch.setattr(ResultWriter, "_QUICK", -1)
    monkeypatch.setattr(ResultWriter, "_REST_PER_WRITE", 1e9)
    assert [stored_after(case) for case in "cde"] == [3, 3, 3]
    writer.flush()
    assert len(store.results("900")) == 5
