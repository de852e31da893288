"""Wide and deep wire formats. Each program parses a message from the network, and sends it on."""

from . import Row


def relay_struct(declarations: str, fields: list[str]) -> str:
    declared = ", ".join(f"f{number} : {field}" for number, field in enumerate(fields))
    names = ", ".join(f"x{number}" for number in range(len(fields)))
    return (
        f"locality a\n{declarations}struct message {{ {declared} }}\n"
        f"def relay() @ a : Unit =\n    input bytes in\n"
        f"    parse bytes as message({names}) in {{ output message({names}) }} otherwise ()\n"
    )


def struct_fields(count: int) -> str:
    return relay_struct("", ["Data<adv> |4|"] * count)


def optional_fields(count: int) -> str:
    return relay_struct("", ["Option (Data<adv> |4|)"] * count + ["Data<adv>"])


def mixed_fields(count: int) -> str:
    """No two fields have one format, so no two share a codec."""
    kinds = ["Data<adv> |{0}|", "Option (Data<adv> |{0}|)", "Const(0x{0:04x})", "Option (Option (Data<adv> |{0}|))"]
    return relay_struct("", [kinds[number % len(kinds)].format(number + 1) for number in range(count)])


def nested_structs(count: int) -> str:
    declarations = "struct level0 { leaf : Data<adv> |4| }\n" + "".join(
        f"struct level{number} {{ tag{number} : Data<adv> |4|, inner{number} : level{number - 1} }}\n"
        for number in range(1, count)
    )
    return relay_struct(declarations, [f"level{count - 1}"])


def enum_cases(count: int) -> str:
    cases = " ".join(f"| Case{number} (Data<adv> |4|)" for number in range(count))
    arms = "".join(f"        | Case{number} x => output Case{number}(x)\n" for number in range(count))
    return (
        f"locality a\nenum message {{ {cases} }}\ndef relay() @ a : Unit =\n    input bytes in\n"
        f"    case bytes as message {{\n{arms}        otherwise => ()\n    }}\n"
    )


ROWS = [
    Row("struct fields", 25, struct_fields),
    Row("struct fields of different formats", 25, mixed_fields),
    Row("enum cases", 25, enum_cases),
    Row("nested structs", 5, nested_structs),
    Row("optional fields", 25, optional_fields),
]
