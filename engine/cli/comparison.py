import argparse

from engine.cli.section import Section
from engine.outcome import Outcome
from engine.settings.significance import Significance
from engine.solvers.stop import Stop


def add_comparison_options(parser: argparse.ArgumentParser) -> None:
    pass


def significance_settings(arguments: argparse.Namespace) -> Significance:
    return Significance()


def comparison_section(outcome: Outcome, stop: Stop) -> Section:
    """Run what the study asks for and `outcome.findings` lacks, and add it there."""
    return Section()
