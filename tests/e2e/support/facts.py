"""Reads packages through the `facts` driver."""

from support.packages import zip_bytes
from support.runner import driver


def read(abilock, *locations, parts="l", ask=(), options=(), status=0):
    """The driver's result. `ask` are the symbols and families to look for among the exports."""
    asked = abilock.write("asked.txt", "\n".join(ask))
    return abilock.run(
        driver("facts"), f"--parts={parts}", f"--ask={asked}", *options, *locations, status=status
    )


def facts_of(abilock, files, **options):
    """The facts of a zip of these members, with its libraries by path."""
    facts = read(abilock, abilock.write("package.whl", zip_bytes(files)), **options).json["packages"][0]
    return facts | {"by_path": {library["path"]: library for library in facts["libraries"]}}


def library_of(abilock, path, **options):
    (library,) = facts_of(abilock, {path.name: path}, **options)["libraries"]
    return library


def imports_of(library):
    return {name: (origin, version) for name, origin, version in library["imports"]}
