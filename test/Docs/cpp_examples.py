"""The C++ examples of all pages as one program, which is compiled once.

`program N` runs example N. Statements see what those before them on their page
declared, so these run first. An example that defines functions stands apart, and
runs only if one of them is `main`.
"""

import re

INCLUDE = re.compile(r"^#include .*\n", re.MULTILINE)
DEFINITION = re.compile(r"^(?!if|for|while)\w[^=;\n]*\([^;]*?\) \{$", re.MULTILINE)
PRELUDE = """\
#include <cstdlib>
#include <iostream>
#include <tensorc/tensorc.hpp>
using namespace tensorc;
static int exampleToRun;
"""
MAIN = """\
int main(int, char **arguments) {{
  exampleToRun = std::atoi(arguments[1]);
  Status status = std::vector<Status (*)()>{{{}}}.at(exampleToRun)();
  std::cerr << status.message();
  return !status.ok();
}}
"""
# Precedes what the example itself prints.
START = "\f"


def examples_of(page):
    return [it for it in page.blocks if it.language == "cpp" and it.is_example]


def code_of(block):
    """Without its includes, and so that errors name the page's own lines."""
    name, line = block.place.split(":")
    return f'#line {int(line) + 1} "{name}"\n' + INCLUDE.sub("\n", block.text)


def translate(page, examples):
    """Gives a page's namespace, and for each example the function that runs it."""
    space = "page_" + re.sub(r"\W", "_", page.path.stem)
    definitions, statements, entries = [], [], []
    for block in examples_of(page):
        number, code = examples.index(block), code_of(block)
        if DEFINITION.search(code):
            call = f"main{number}()" if "int main()" in code else "0"
            definitions.append(
                code.replace("int main()", f"int {call}")
                + f"Status run{number}() {{ return {{ErrorCode({call}), {{}}}}; }}\n"
            )
            entries.append(f"{space}::run{number}")
        else:
            statements.append(
                f"{{ std::cout << '{START}';\n{code}"
                f"if (exampleToRun == {number}) return {{}};\n"
            )
            entries.append(f"{space}::run")
    body = "".join(statements) + "}" * len(statements)
    run = f"Status run() {{ {body} return {{}}; }}"
    return f"namespace {space} {{\n{''.join(definitions)}{run} }}\n", entries


def combine(pages):
    """Gives the program's text, and its examples in order."""
    examples = [block for page in pages for block in examples_of(page)]
    includes = [line for block in examples for line in INCLUDE.findall(block.text)]
    spaces, entries = zip(*(translate(page, examples) for page in pages), strict=True)
    main = MAIN.format(", ".join(name for names in entries for name in names))
    return "".join([*includes, PRELUDE, *spaces, main]), examples
