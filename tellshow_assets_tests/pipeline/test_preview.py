import pandas as pd
from markdown_it import MarkdownIt

from tellshow_assets.pipeline.preview import markdown_table


def test_text_stays_text():
    rows = pd.DataFrame({"text": ["![x](http://127.0.0.1/x) | <script>\n# *a*"], "weight": [None]})
    page = MarkdownIt().enable("table").render(markdown_table(rows))
    assert "<td>![x](http://127.0.0.1/x) | &lt;script&gt; # *a*</td>\n<td></td>" in page


def test_years_weights_and_lists():
    rows = pd.DataFrame({"year": [1815, None], "weight": [0.12345, 1.0], "tags": [["a", "b"], []]})
    assert markdown_table(rows).replace("\\", "").splitlines()[2] == "| 1815 | 0.123 | ['a', 'b'] |"
