"""One parser, and the conversion behind it, under atheris. `run.py` starts this, since libFuzzer never returns.

usage: guided.py SAMPLE [libFuzzer's arguments]
"""

import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

# Most of oldbones is imported on first use, so the fuzzing has to happen inside this block.
with atheris.instrument_imports(include=["oldbones"]):
    import oldbones
    from oldbones.api.batch.codes import INTERNAL_FAULT

    from support.sweeps.samples import SAMPLES
    from support.sweeps.trial import Trial

    def convert(data):
        if (given := trial.laid_out(data)) is None:
            return
        with suppress(oldbones.Error):
            if given.is_dir():
                for report in oldbones.convert_all(given, trial.folder / "out", force=True).reports:
                    assert all(found.code != INTERNAL_FAULT.name for found in report.errors), report
            else:
                oldbones.convert(given, trial.folder / "out", force=True)

    trial = Trial(SAMPLES[sys.argv.pop(1)], Path(tempfile.mkdtemp()))
    warnings.simplefilter("error", RuntimeWarning)
    convert(trial.sample.data)
    atheris.Setup(sys.argv, convert)
    atheris.Fuzz()
