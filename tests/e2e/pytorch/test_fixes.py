"""Each kind of advice, once applied, leaves the job with as much at step 60 as at step 30."""

import pytest
from harness import marked
from programs import left_by, watch_each, whole

pytestmark = pytest.mark.torch

WIDE = "wide = nn.Linear(8, 250_000)\n"

# The cause, the program, and how its marked line is mended. With REPLACE and ADD, the finding's own
# statement is used. Otherwise it is some words of the fix, and what they ask for.
REPLACE, ADD = object(), object()
CASES = {
    "a list of losses": (
        "tensor-stored",
        "kept = []\nfor _ in range(STEPS):\n    kept.append(step())  # fault",
        REPLACE,
    ),
    "a record of several": (
        "tensor-stored",
        "kept = []\nfor n in range(STEPS):\n    a = step()\n"
        "    kept.append({'n': n, 'loss': a, 'twice': a * 2})  # fault",
        REPLACE,
    ),
    "a sum of tensors and numbers": (
        "graph-accumulated",
        "sums = [0, 0]\ndef add(i, value):\n    sums[i] += value  # fault\n"
        "for _ in range(STEPS):\n    add(0, step())\n    add(1, 0.5)",
        REPLACE,
    ),
    "a buffer that is filled": (
        "tensor-filled",
        "ring = torch.zeros(5, 1)\nfor n in range(STEPS):\n"
        "    ring[n % 5] = model(torch.ones(8))  # fault",
        REPLACE,
    ),
    "a carried state": (
        "state-carried",
        "lstm, state = nn.LSTM(2, 2), None\nfor _ in range(STEPS):\n"
        "    out, state = lstm(torch.ones(3, 2), state)\n"
        "    out.sum().backward(retain_graph=True)  # fault",
        ADD,
    ),
    "an input that is optimised": (
        "state-carried",
        "x = torch.ones(8, requires_grad=True)\nfor _ in range(STEPS):\n"
        "    x = x - torch.autograd.grad(model(x).square(), x)[0] / 10  # fault",
        ADD,
    ),
    "an evaluation": (
        "tensor-stored",
        WIDE + "kept = []\nfor _ in range(STEPS):\n"
        "    kept.append(wide(torch.ones(8)).tanh().max())  # fault\nkept.clear()",
        ("torch.no_grad()", "with torch.no_grad(): kept.append(wide(torch.ones(8)).tanh().max())"),
    ),
    "a closure": (
        "closure-stored",
        "kept = []\ndef run():\n    loss = step()\n    kept.append(lambda: loss + 1)  # fault\n"
        "for _ in range(STEPS):\n    run()",
        ("store that", "kept.append((loss + 1).item())"),
    ),
    "an exception": (
        "exception-stored",
        "kept = []\ndef run():\n    loss = step()\n    raise KeyError(1)\n"
        "for _ in range(STEPS):\n    try:\n        run()\n    except KeyError as error:\n"
        "        kept.append(error)  # fault",
        ("str(error)", "kept.append(str(error))"),
    ),
    "a hook": (
        "hook-not-removed",
        "def run():\n    seen = []\n"
        "    handle = model.register_forward_hook(lambda m, i, out: seen.append(out))\n"
        "    step()  # fault\nfor _ in range(STEPS):\n    run()",
        ("handle.remove()", "step(); handle.remove()"),
    ),
    "create_graph": (
        "graph-in-grad",
        "for _ in range(STEPS):\n    x = torch.randn(8, requires_grad=True)\n"
        "    model(x).tanh().backward(create_graph=True); slope = x.grad  # fault\n"
        "    model.zero_grad()\n    slope.norm().backward()",
        (
            "torch.autograd.grad",
            "(slope,) = torch.autograd.grad(model(x).tanh(), x, create_graph=True)",
        ),
    ),
    "a cycle through a hook": (
        "held-outside-python",
        "def run():\n    cache = types.SimpleNamespace(value=model(torch.randn(8)).exp())\n"
        "    handle = cache.value.grad_fn.register_hook(lambda *_: cache and None)\n"
        "    step()  # fault\nfor _ in range(STEPS):\n    run()",
        ("remove()", "step(); handle.remove()"),
    ),
    "a view": (
        "view-stored",
        WIDE + "kept = []\nfor _ in range(STEPS):\n    step()\n"
        "    kept.append(wide(torch.ones(8)).detach()[:2])  # fault",
        REPLACE,
    ),
}


def mended(source, fix, how):
    lines = source.splitlines()
    (number,) = marked(source, "fault")
    line = lines[number - 1]
    indent = line[: len(line) - len(line.lstrip())]
    if how in (REPLACE, ADD):
        statement = fix.rpartition(", or ")[2].partition(": ")[2].partition(". ")[0]
    else:
        words, statement = how
        assert words in fix
    lines[number - 1] = f"{line}\n{indent}{statement}" if how is ADD else indent + statement
    return "\n".join(lines)


def test_each_fix_makes_the_memory_flat(python):
    sources = {name: whole(body) for name, (_, body, _) in CASES.items()}
    before = watch_each(python, {n: s.replace("STEPS", "30") for n, s in sources.items()})
    assert {
        name: [f["cause_code"] for f in findings] for name, (findings, _) in before.items()
    } == {name: [code] for name, (code, _, _) in CASES.items()}
    fixed = {
        (name, steps): mended(sources[name], findings[0]["fix"], CASES[name][2]).replace(
            "STEPS", str(steps)
        )
        for name, (findings, _) in before.items()
        for steps in (30, 60)
    }
    after = watch_each(python, fixed)
    assert [name for name, (findings, _) in after.items() if findings] == []
    for name in CASES:
        (nodes, size), (later_nodes, later_size) = (left_by(after[name, n][1]) for n in (30, 60))
        copies = 30 * 8 if name == "a view" else 0
        assert (later_nodes, later_size) == (nodes, size + copies), name
