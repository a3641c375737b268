"""Quality against latency, measured on the streams that users run. Needs the `eval` extra."""

from importlib.util import find_spec

from earspan.errors import InputError

if _missing := [
    name for name in ("jiwer", "matplotlib", "mweralign", "sacrebleu") if not find_spec(name)
]:
    raise InputError(
        f"evaluation needs {', '.join(_missing)}; in a clone of Earspan, run pip install '.[eval]'"
    )

from earspan.evaluation.instances import Instance, read_log, write_log
from earspan.evaluation.report import Report
from earspan.evaluation.scores import Result
from earspan.evaluation.sets import load_speech, load_text
from earspan.evaluation.sweep import Engine, evaluate
from earspan.evaluation.systems import System, expand, with_terms
from earspan.evaluation.term_sets import load_terms, with_glossary

__all__ = [
    "Engine",
    "Instance",
    "Report",
    "Result",
    "System",
    "evaluate",
    "expand",
    "load_speech",
    "load_terms",
    "load_text",
    "read_log",
    "with_glossary",
    "with_terms",
    "write_log",
]
