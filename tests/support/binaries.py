"""What the tests of the binary readers share."""

import json

from support import ROOT, cuweld, run, scratch


def gencode(targets):
    """nvcc's options for a list such as "sm_90 compute_90 lto_90". Other words pass through."""
    return [
        word if word.startswith("-") else f"-gencode=arch=compute_{word.split('_')[1]},code={word}"
        for word in targets.split()
    ]


def inspect(file, *options, **keywords):
    """What `cuweld inspect` says of one file, as JSON."""
    output = cuweld("inspect", file, "--format", "json", *options, **keywords).stdout
    (report,) = json.loads(output)["files"]
    return report


def fake_driver(test, cuda, gpus=(), error=0):
    """An environment in which the driver knows CUDA `cuda`, such as (12, 4), and has these GPUs."""
    folder = scratch(test)
    settings = [
        f"-DVERSION={cuda[0] * 1000 + cuda[1] * 10}",
        f"-DGPUS={','.join(map(str, gpus))}",
        f"-DERROR={error}",
    ]
    source = ROOT / "tests/support/fixtures/driver.c"
    run("cc", "-shared", "-fPIC", *settings, source, "-o", folder / "libcuda.so.1")
    return {"LD_LIBRARY_PATH": folder}
