"""Writes what derives from the operators' declarations: the reference, and `jax_dali.ops`."""

import itertools
import re
from pathlib import Path

from jax_dali import math, schema
from jax_dali.schema import Argument, Schema

ROOT = Path(__file__).parents[1]
NOTICE = "Written by scripts/generate.py, from the declarations in jax_dali/fn."

# Words that DALI's class names spell in capitals.
ACRONYMS = {"rms"}

INTRODUCTION = """\
Inputs are positional, and arguments are passed by name. An argument marked *per sample* may be
another operator's output. Every operator also takes DALI's `device` and `name`, and has a class
form in `jax_dali.ops`. `jax_dali.schema` answers the same questions from code.

## Support

*GPU* means that an operator can run in the device stage, which it does on values of fixed size.
*Mixed* means that it runs on the host and hands its result to the device.
"""

LISTS = """

def cpu_ops() -> set[str]:
    return class_names("cpu")


def gpu_ops() -> set[str]:
    return class_names("gpu")


def mixed_ops() -> set[str]:
    return class_names("mixed")
"""


def built_in(hidden: bool) -> list[Schema]:
    schemas = map(schema.get, schema.names(hidden=hidden))
    return [each for each in schemas if each.is_built_in]


def support_row(operator: Schema) -> str:
    claims = [backend in operator.backends for backend in schema.BACKENDS]
    marks = ["✓" * claim for claim in (*claims, operator.sequences, operator.volumes)]
    link = f"[`{operator.name}`](#{operator.name.replace('.', '')})"
    return row(link, *marks, "native" if operator.native else "jnp")


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def table(headings: str, rows: list[str]) -> str:
    names = headings.split(", ")
    return "\n".join([row(*names), "|" + "---|" * len(names), *rows])


def argument_row(argument: Argument) -> str:
    kind = f"`{argument.type.removesuffix(' | None')}`" + ", per sample" * argument.per_sample
    default = "required" if argument.required else f"`{argument.default!r}`"
    return row(f"`{argument.name}`", kind, default, argument.doc)


def entry(operator: Schema) -> str:
    inputs = [str(each.replace(annotation=each.empty)) for each in operator.inputs]
    call = ", ".join([*inputs, *["..."] * bool(operator.arguments)])
    text = re.sub(r"^>>> .*(\n.+)*", r"```pycon\n\g<0>\n```", operator.doc, flags=re.MULTILINE)
    parts = [f"### {operator.name}", f"`fn.{operator.name}({call})`", text]
    if rows := list(map(argument_row, operator.arguments.values())):
        parts.append(table("Argument, Type, Default, Meaning", rows))
    return "\n\n".join(parts)


def reference() -> str:
    operators = built_in(hidden=False)
    headings = "Operator, CPU, GPU, Mixed, Sequences, Volumes, Kernel"
    functions = ", ".join(f"`{name}`" for name in sorted(math.__all__))
    parts = [
        f"<!-- {NOTICE} -->\n# Operators\n\n{INTRODUCTION}".rstrip(),
        table(headings, list(map(support_row, operators))),
        f"`jax_dali.math` has {functions}.",
        "## Reference",
        *map(entry, operators),
    ]
    return "\n\n".join(parts) + "\n"


def class_definition(operator: Schema) -> str:
    words = operator.name.rpartition(".")[2].split("_")
    name = "".join(word.upper() if word in ACRONYMS else word.title() for word in words)
    return f"\n\nclass {name}(Op, function=fn.{operator.name}): ...\n"


def class_modules() -> dict[str, str]:
    def family(operator: Schema) -> str:
        return operator.name.rpartition(".")[0]

    operators = sorted(built_in(hidden=True), key=family)
    classes = {
        name: "".join(map(class_definition, members))
        for name, members in itertools.groupby(operators, family)
    }
    head = f'"""Operators as classes.\n\n{NOTICE}\n"""\n\nfrom jax_dali import fn\n'
    head += "from jax_dali._operator_class import Op"
    families = "".join(f"from jax_dali.ops import {x} as {x}\n" for x in classes if x)
    top = f"{head}, class_names\n{families}{LISTS}{classes.pop('')}"
    return {"__init__": top} | {name: f"{head}\n{text}" for name, text in classes.items()}


def files() -> dict[Path, str]:
    modules = {ROOT / f"jax_dali/ops/{name}.py": text for name, text in class_modules().items()}
    return {ROOT / "docs/operators.md": reference(), **modules}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8")
