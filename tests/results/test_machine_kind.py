import pytest

from tuilab.results import machine

ARM = {"/proc/cpuinfo": "Features\t: fp asimd\n"}


@pytest.mark.parametrize(
    ("system", "files", "answer", "kind"),
    [
        ("linux", {"/proc/cpuinfo": "flags\t\t: fpu hypervisor\n"}, "", "virtual machine"),
        ("linux", {"/proc/cpuinfo": "flags\t\t: fpu\n"}, "", "real machine"),
        ("linux", ARM, "apple", "virtual machine"),
        ("linux", ARM, "none", "real machine"),
        ("linux", ARM | {"/sys/class/dmi/id/sys_vendor": "QEMU\n"}, "", "virtual machine"),
        ("linux", ARM | {"/proc/device-tree/compatible": "linux,dummy-virt\0"}, "", "virtual machine"),
        ("linux", ARM, "", "machine"),
        ("macos", {}, "1", "virtual machine"),
        ("macos", {}, "0", "real machine"),
        ("macos", {}, "", "machine"),
    ],
)
def test_a_machine_is_called_real_only_on_evidence(monkeypatch, system, files, answer, kind):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(machine, "this_os", lambda: system)
    monkeypatch.setattr(machine, "_exists", files.__contains__)
    monkeypatch.setattr(machine, "_read", lambda path: files.get(path, ""))
    monkeypatch.setattr(machine, "_answer_of", lambda *_: answer)
    assert machine._kind() == kind
