import argparse

from engine.cli.section import Section
from engine.outcome import Outcome
from engine.settings.linking import Linking
from engine.solvers.stop import Stop


def add_linking_options(parser: argparse.ArgumentParser) -> None:
    pass


def linking_settings(arguments: argparse.Namespace) -> Linking:
    return Linking()


def linking_section(outcome: Outcome, stop: Stop) -> Section:
    """Run what the study asks for and `outcome.findings` lacks, and add it there."""
    return Section()
