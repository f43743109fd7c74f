"""Leads Python from the checkout to the view of the base.

An editable install outside the checkout (pip install -e) names the checkout by
its path. Python imports this module at its start, after it has read those installs.
"""
import os
import sys

CHECKOUT, VIEW = os.environ["AIRLOCK_CHECKOUT"], os.environ["AIRLOCK_VIEW"]


def relocate(path):
    real = os.path.realpath(path)
    return VIEW + real[len(CHECKOUT):] if (real + os.sep).startswith(CHECKOUT + os.sep) else path


def refuse_checkout(event, arguments):
    if event == "open" and isinstance(arguments[0], str) and relocate(arguments[0]) != arguments[0]:
        raise PermissionError("a validator that reads the change cannot open the checkout's " + arguments[0])


sys.path[:] = [relocate(path) for path in sys.path]
for name, finder in list(sys.modules.items()):
    if name.startswith("__editable__"):  # setuptools maps each package to its folder
        mapping = getattr(finder, "MAPPING", {})
        mapping.update({package: relocate(path) for package, path in mapping.items()})
        for paths in getattr(finder, "NAMESPACES", {}).values():
            paths[:] = [relocate(path) for path in paths]
sys.addaudithook(refuse_checkout)  # any other way back fails
