"""Notes what a check meets, so that tfprov can tell whether a later change could alter its result.

It is run before the check's own code, with TRACE set to the file that it writes when the check
ends. It runs on every Python from 2.7 on, hence the type comments.
"""

import atexit
import os
import sys

TRACE = globals()["TRACE"]  # type: str
PREFIX = os.path.join(os.path.realpath(sys.prefix), "")
PROCESS = os.getpid()
real_exit = os._exit

# Top-level modules, projects and programs that were asked for, whether or not they were found.
names = {"sitecustomize", "usercustomize"}
# Without audit hooks, or once it has listed the installed packages itself, any addition may matter.
state = {"sees_everything": sys.version_info < (3, 8)}


def is_called_by(functions):
    # type: (set[str]) -> bool
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_code.co_name not in functions:
        frame = frame.f_back
    return frame.f_code.co_name in functions


class Misses:
    """The last of the finders, which finds nothing."""

    def find_spec(self, name, path=None, target=None):
        # type: (str, object, object) -> None
        names.add(name.partition(".")[0])

    def find_distributions(self, context=None):
        # type: (object) -> list[object]
        name = getattr(context, "name", None)
        if name:
            names.add(name)
        # Plugins are judged by their entry points, and a module's project once it is asked for.
        elif not is_called_by({"entry_points", "packages_distributions"}):
            state["sees_everything"] = True
        return []


def audit(event, arguments):
    # type: (str, tuple[object, ...]) -> None
    if event in ("os.listdir", "os.scandir"):
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        folder = str(arguments[0])
        if "importlib" not in caller and folder.rstrip("/").endswith("site-packages"):
            state["sees_everything"] = True
    elif event in ("subprocess.Popen", "os.system"):
        words = repr(arguments[:2])
        names.update("".join(c if c.isalnum() or c in "-_." else " " for c in words).split())


def write():
    # type: () -> None
    if os.getpid() != PROCESS or not os.path.exists("/proc/self/maps"):
        return
    files = set()
    for name, module in list(sys.modules.items()):
        names.add(name.partition(".")[0])
        # Asked in this way because a lazy module would import more to answer.
        if isinstance(module, type(sys)):
            files.add(object.__getattribute__(module, "__dict__").get("__file__"))
    with open("/proc/self/maps") as maps:
        mapped = [line.rstrip("\n").split(None, 5) for line in maps]
    files.update(fields[5] for fields in mapped if len(fields) == 6 and "x" in fields[1])
    files.update(sys.path)
    scratch = os.path.dirname(TRACE)
    lines = ["everything\t"] if state["sees_everything"] else []
    for file in files:
        if not isinstance(file, str) or not file.startswith("/") or file.startswith(scratch):
            continue
        if file.startswith((PREFIX, sys.prefix + "/")):
            names.add(file.partition("/site-packages/")[2].partition("/")[0])
        else:
            lines.append("file\t" + file)
    lines += ["name\t" + name for name in names]
    with open(TRACE, "w") as trace:
        trace.write("\n".join(lines) + "\nend\t")


def write_if_possible():
    # type: () -> None
    try:
        write()
    except Exception:  # With no trace, the check runs again the next time.
        return


def write_and_exit(status):
    # type: (int) -> None
    write_if_possible()
    real_exit(status)


if sys.version_info >= (3, 8):
    sys.meta_path.append(Misses())
    sys.addaudithook(audit)
atexit.register(write_if_possible)
vars(os)["_exit"] = write_and_exit
