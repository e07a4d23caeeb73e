"""Runs the example inline, which needs no language host."""

import runpy

from pulumi import automation


def program():
    runpy.run_path("__main__.py")


stack = automation.select_stack("dev", "dbmigrate-python", program, opts=automation.LocalWorkspaceOptions(work_dir="."))
stack.up(on_output=lambda line: print(line, flush=True))
