"""Figure → PNG, SVG or PDF, with text kept as text."""

import io
import threading
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import fontManager

from engine.errors import Refusal
from engine.export.atomic import replacing
from engine.export.painter import Painter
from engine.figures.colours import LIGHT, Theme
from engine.figures.figure import Figure

FORMATS = ("png", "svg", "pdf")
# DejaVu Sans comes with matplotlib. The others fill in scripts that it lacks, where they are installed.
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Hiragino Sans", "Arial Unicode MS")

_one_at_a_time = threading.Lock()  # matplotlib's settings are global
warnings.filterwarnings("ignore", "Glyph .* missing from font", UserWarning)


@dataclass(frozen=True)
class Page:
    width: float = 7.5  # inches
    height: float = 5.25
    font: float = 14  # points
    dpi: int = 200
    theme: Theme = LIGHT


def render(figure: Figure, image_format: str, page: Page) -> bytes:
    settings = {"svg.fonttype": "none", "pdf.fonttype": 42, "text.parse_math": False, "font.family": _fonts()}
    with _one_at_a_time, matplotlib.rc_context(settings):  # type: ignore[arg-type]
        canvas = Canvas((page.width, page.height), facecolor=page.theme.paper, layout="constrained")
        Painter(figure, page.theme, 72 * page.width, 72 * page.height, page.font).paint(canvas)
        output = io.BytesIO()
        canvas.savefig(output, format=image_format, dpi=page.dpi)
    return output.getvalue()


def save_figure(figure: Figure, path: Path, page: Page | None = None) -> None:
    image_format = path.suffix.lower().lstrip(".")
    if image_format not in FORMATS:
        raise Refusal(f"“{path.name}” must end in .png, .svg or .pdf.")
    content = render(figure, image_format, page or Page())
    with replacing(path) as file:
        file.write(content)


@cache
def _fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [*(name for name in FONTS if name in installed), "sans-serif"]
