"""Pages, plots, replays and video."""

from surefoot.views._plots import footprints, stick_diagram, torque_traces, torque_use
from surefoot.views._report.page import Page
from surefoot.views._report.study_logs import comparison_report, fit_report
from surefoot.views._report.study_report import study_report
from surefoot.views._style import COLORS
from surefoot.views._video.film import write_video

# isort: split
# For Surefoot's other packages. What is not in `__all__` is not public.
from surefoot.views._live.server import serve as serve
from surefoot.views._live.session import Session as Session
from surefoot.views._plots import smoothed as smoothed
from surefoot.views._report.check import by_kind as by_kind
from surefoot.views._report.check import check_page as check_page
from surefoot.views._report.check import counted as counted
from surefoot.views._report.check import remedy_words as remedy_words
from surefoot.views._report.check import summary_rows as summary_rows
from surefoot.views._report.check import verdict as verdict
from surefoot.views._report.clip import Performance as Performance
from surefoot.views._report.clip import PlaySummary as PlaySummary
from surefoot.views._report.page import at_top as at_top
from surefoot.views._report.page import shown as shown
from surefoot.views._report.study_logs import error_ratio as error_ratio
from surefoot.views._report.study_logs import fit_cautions as fit_cautions
from surefoot.views._report.study_plots import compass as compass
from surefoot.views._report.study_report import StudyReport as StudyReport
from surefoot.views._report.study_standings import figure_rows as figure_rows
from surefoot.views._report.study_standings import standings_cautions as standings_cautions
from surefoot.views._report.study_standings import standings_page as standings_page
from surefoot.views._report.walk import walk_page as walk_page
from surefoot.views._report.walk_figures import WalkSummary as WalkSummary
from surefoot.views._report.walk_figures import summarise as summarise
from surefoot.views._video.film import check_filming as check_filming

__all__ = [
    "COLORS",
    "Page",
    "comparison_report",
    "fit_report",
    "footprints",
    "stick_diagram",
    "study_report",
    "torque_traces",
    "torque_use",
    "write_video",
]
