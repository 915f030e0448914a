"""Each header includes only its own layer and those above it, and everything.cpp leaves out no public header."""

from fnmatch import fnmatch

from support import HERE, INCLUDE, SIBLING, THIRD_PARTY, all_headers, expect, needs_third_party, public_headers

# From the top. The longest matching pattern applies. A header with none is opt-in, so the core has to be listed.
LAYERS = {
    "leaves": ["detail/config.hpp", "detail/compare.hpp", "detail/platform/*", "detail/time/*", "detail/codec/*"],
    "values": ["version.hpp", "error.hpp", "result.hpp", "node_id.hpp", "timestamp.hpp", "convert.hpp", "packing/*",
               "stamp_range.hpp", "options.hpp", "stats.hpp", "interop/std_format.hpp",
               "detail/codec/text_format.hpp", "detail/codec/scanner.hpp"],
    "source": ["source/*", "detail/jump_guard/*"],
    "clock": ["rules.hpp", "clock.hpp", "detail/clock/*"],
    "whole core": ["hlc.hpp"],
    "durable": ["durable.hpp", "storage/*", "detail/durable/*"],
    "device": ["device.hpp", "detail/device/*"],
    "opt-in": [],
    "interop": ["interop/*", "detail/conformance/*", "detail/foreign/*"],
}
ORDER = list(LAYERS)


def name(header):
    return header.relative_to(INCLUDE).as_posix()


def layer(header):
    matches = [(pattern, key) for key in LAYERS for pattern in LAYERS[key] if fnmatch(name(header), pattern)]
    return max(matches, key=lambda match: len(match[0]), default=("", "opt-in"))[1]


def siblings(header):
    return [header.parent.joinpath(path).resolve() for path in SIBLING.findall(header.read_text("utf-8"))]


def layer_faults():
    for header in all_headers():
        for other in siblings(header):
            if ORDER.index(layer(other)) > ORDER.index(layer(header)):
                yield f"{name(header)} ({layer(header)}) includes {name(other)} ({layer(other)}), which is below it"
        if layer(header) != "interop" and THIRD_PARTY.search(header.read_text("utf-8")):
            yield f"{name(header)} includes third-party code, or hlc's own by <>, outside interop/"


def coverage_faults():
    program = (HERE / "everything.cpp").read_text("utf-8")
    reached = [header for header in all_headers() if f"<hlc/{name(header)}>" in program]
    for header in reached:
        reached += [other for other in siblings(header) if other not in reached]
    for header in public_headers():
        if header not in reached and not needs_third_party(header):
            yield f"everything.cpp should include and use {name(header)}"


faults = [*layer_faults(), *coverage_faults()]
expect(not faults, "\n".join(faults))
