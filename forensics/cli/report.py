"""Write one self-contained HTML file with an image's verdict, provenance and views."""

import argparse

from ..detector import Detector
from ..examine import examine, read_image_file
from ..provenance.trust_lists import ensure_lists
from ..viewing import Subject
from .view_options import add_view_arguments, render_chosen, writing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_view_arguments(parser, out="FILE.html")


def run(arguments: argparse.Namespace) -> int:
    from ..report import report_html  # its template engine would slow every other command's start

    ensure_lists()
    data, detector = read_image_file(arguments.image), Detector(arguments.model)
    subject = Subject(data, detector)
    finding = examine(arguments.image.name, data, detector)  # the folder's name is not for the report's readers
    html = report_html(finding, detector, subject, render_chosen(subject, arguments))
    with writing(arguments.out, arguments.image) as file:
        file.write_text(html, "utf-8", errors="backslashreplace")
    print(arguments.out)
    return 0
