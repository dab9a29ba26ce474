"""What the notebooks import: their plumbing, and the names that they use most."""

from phe_carbon.notebook.page import Page
from phe_carbon.results.reading import metric
from phe_carbon.results.sources import published
from phe_carbon.results.statistics import summarize
from phe_carbon.views import charts
from phe_carbon.views.panel import Answer
from phe_carbon.views.tables import duration, number
from phe_carbon.views.theme import display_name

__all__ = [
    "Answer",
    "Page",
    "charts",
    "display_name",
    "duration",
    "metric",
    "number",
    "published",
    "summarize",
]
