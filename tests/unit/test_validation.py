import pytest

from cbir import BadInput
from cbir.query.parsing import parse_query


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"sketch": [{"label": "sky"}] * 13}, "'sketch' takes at most 12 items"),
        (
            {"sketch": [{"label": "sky", "need": "must"}]},
            """In {"label": "sky", "need": "must"}, 'must' is not""",
        ),
        ({"sketch": [{"label": "sky", "need": "must"}]}, "Write one of: forbidden, optional, required"),
        ({"sketch": [{"lable": "sky"}]}, "there is no field 'lable'. There are: label"),
        ({"exactness": 2}, "'exactness' must be at most 1, and not 2"),
        ({"top": "many"}, """'top' takes a whole number, and not "many\""""),
    ],
)
def test_a_fault_is_quoted_with_what_is_allowed(query, said):
    with pytest.raises(BadInput) as error:
        parse_query(query)
    assert said in str(error.value) and "$" not in str(error.value)
