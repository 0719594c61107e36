"""The probe's own work is neither the job's to suffer, nor charged to it."""

from pathlib import Path

import pytest
from harness import watch, write


@pytest.mark.torch
def test_the_self_test_imports_nothing_from_a_folder_that_is_not_on_the_jobs_path(python):
    for module in ("signal", "typing", "enum"):
        write(f"{module}.py", "open('ran', 'w')")
    source = write("scripts/job.py", "import torch; print(torch.ones(2).sum().item())")
    result, document = watch(python, source, env={"XDG_CACHE_HOME": Path("cache").resolve()})
    assert not Path("ran").exists()
    assert (result.stdout, document["verdict"]) == ("2.0\n", "clean")
