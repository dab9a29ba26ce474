"""The `%%carbon` cell magic."""

import ast
import shlex
from typing import Any

from phe_carbon.tracking.options import add_tracking_options, tracker_for


def register(shell: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.core.magic_arguments import MagicArgumentParser
    from IPython.display import display

    parser = MagicArgumentParser("%%carbon", description="Run the cell, and show its carbon bill.")
    parser.add_argument("name", nargs="*", help="the bill's name")
    parser.add_argument(
        "--as", dest="variable", metavar="VARIABLE", help="also keep the bill in this variable"
    )
    add_tracking_options(parser)

    def carbon(line: str, cell: str) -> Any:
        try:
            words = shlex.shlex(line, posix=True)
            words.whitespace_split, words.escape = True, ""  # Windows paths hold backslashes
            options = parser.parse_intermixed_args(list(words))
            if not (options.variable is None or options.variable.isidentifier()):
                raise ValueError(f"--as takes a variable's name, not {options.variable!r}")
            tracker = tracker_for(" ".join(options.name) or "cell", options)
        except (ValueError, OSError) as error:
            raise UsageError(str(error)) from None
        statements, last_value = _compiled(shell, cell)
        try:
            with tracker as bill:
                exec(statements, shell.user_global_ns, shell.user_ns)
                return eval(last_value, shell.user_global_ns, shell.user_ns)
        finally:
            if options.variable:
                shell.user_ns[options.variable] = bill
            display(bill)

    carbon.__doc__ = parser.format_help()
    shell.register_magic_function(carbon, "cell")


def _compiled(shell: Any, cell: str) -> tuple[Any, Any]:
    """Not `run_cell`, which swallows an error, so that a batch run would go on past it."""
    source = shell.transform_cell(cell)
    file_name = shell.compile.cache(source)  # for tracebacks
    tree = ast.parse(source, file_name)
    last = ast.parse("None", mode="eval")
    if tree.body and isinstance(statement := tree.body[-1], ast.Expr):
        last.body = statement.value
        tree.body.pop()
    return compile(tree, file_name, "exec"), compile(last, file_name, "eval")
