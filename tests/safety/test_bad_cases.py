"""A bad scenario or program costs its own case, and no other."""


def test_each_ends_as_an_error_and_the_others_go_on(project):
    project.scenario("""
        import os, signal, threading, time

        @fact.case(time_limit=1)
        def loops(lab):
            while True:
                time.sleep(0.01)

        @fact.case(time_limit=1)
        def ignores_the_limit(lab):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            time.sleep(600)

        @fact.case
        def hoards(lab):
            hoard = b"x" * (1100 * 2**20)
            time.sleep(600)

        @fact.case
        def crashes(lab):
            lab.launch()
            os.kill(os.getpid(), signal.SIGKILL)

        @fact.case
        def exits(lab):
            raise SystemExit(0)

        @fact.case
        def loses_tmux(lab):
            tui = lab.launch()
            (agent,) = tui.enclosure.processes()
            agent.parent().kill()
            tui.expect_text("never")

        @fact.case
        def leaves_a_thread(lab):
            threading.Thread(target=time.sleep, args=(600,)).start()
            lab.launch().expect_state("idle")
    """)
    results = project.results("--jobs", "4", status=3)
    assert results.pop("leaves_a_thread")["outcome"] == "holds"
    assert {result["outcome"] for result in results.values()} == {"error"}
    summaries = {case: result["failure"]["summary"] for case, result in results.items()}
    assert summaries["loops"] == summaries["ignores_the_limit"] == "it ran past its time limit of 1 s"
    assert "more than 1000 MB" in summaries["hoards"]
    assert "tmux" in summaries["loses_tmux"]


def test_awkward_surroundings(project, tmp_path):
    project.scenario()
    long_folder = tmp_path / ("é " * 60)
    long_folder.mkdir()
    (long_folder / ".tmux.conf").write_text("set -g status-position top\nkill-server\n")
    proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], "http://127.0.0.1:9")
    odd = {"TMPDIR": str(long_folder), "HOME": str(long_folder), "LANG": "C", "LC_ALL": "C", "NO_COLOR": "1"}
    output = project.tuilab("run", "--agent", "fake@1.4.0,1.9.0", status=1, **odd, **proxies)
    assert "1 fails" in output and "1 holds" in output and "\x1b" not in output
    assert [path.name for path in long_folder.iterdir()] == [".tmux.conf"]
