"""The closed classes of English that the reader of phrases knows, as regular expressions over lower-case words."""

from typing import Literal

Tag = Literal[
    "name", "word", "colour", "size", "number", "article", "filler", "pronoun", "empty", "nobody",
    "place", "relation", "with", "not", "free", "maybe", "and", "or", "stop",
]  # fmt: skip

NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
PICTURE = "(?:pictures?|photos?|photographs?|images?|pics?|shots?|frame|view|scene)"
AT = "(?:(?:(?:up|down|over|off) )?(?:on|at|in|to|towards?|near|along|across) )"
SIDE = "(?:top|upper|bottom|lower|left|right|middle|centre|center)"
PART = "(?: (?:hand )?(?:side|corner|edge|half|part|third))"

# Each row is a tag, a value, and wordings. The longest wording wins, and among equals the first.
# A relation whose value starts with "~" runs from the second thing to the first.
CLASSES: list[tuple[Tag, str, list[str]]] = [
    ("stop", "", [r"[,;.!?/|]", "but|while|whereas|then"]),
    ("and", "", ["and|[&+]|plus|as well as"]),
    ("or", "", ["or|nor"]),
    ("nobody", "else", ["(?:nobody|no one|noone) else", "no other (?:people|persons?)"]),
    ("nobody", "", ["nobody|no one|noone|deserted"]),
    ("empty", "", ["(?:empty|blank|negative|copy|free|open|white) (?:space|area)", "nothing|room for text"]),
    ("not", "", ["no|not|without|w/o|neither|never|zero|minus|lack(?:s|ing)|missing|excluding|except(?: for)?"]),
    ("not", "", [r"\w+n't|dont|doesnt|isnt|arent|cannot", "(?:anything|everything) (?:but|except)"]),
    ("not", "", ["(?:free|empty|devoid|clear|instead|no sign|none) of", "(?:other|rather) than|apart from"]),
    ("free", "", ["free"]),
    ("maybe", "", ["maybe|perhaps|possibly|probably|optionally", "(?:might|may) (?:be|have)"]),
    ("relation", "left of", [f"{AT}?(?:the )?left{PART}? of"]),
    ("relation", "right of", [f"{AT}?(?:the )?right{PART}? of"]),
    ("relation", "left of it", ["(?:on|to|at) (?:its|his|her|their) left(?: side)?"]),
    ("relation", "right of it", ["(?:on|to|at) (?:its|his|her|their) right(?: side)?"]),
    ("relation", "on", ["on|onto|upon|atop|aboard|on the back of", f"{AT}?(?:the )?(?:top|middle|centre|center) of"]),
    ("relation", "in", ["in|into"]),
    ("relation", "inside", ["inside(?: of)?|within"]),
    ("relation", "above", ["above|over"]),
    ("relation", "below", ["below|under|beneath|underneath|at the (?:bottom|foot) of"]),
    ("relation", "beside", ["(?:right )?(?:beside|next to)|alongside|adjacent to|on the side of"]),
    ("relation", "between", ["(?:in )?between"]),
    ("relation", "behind", ["(?:right )?behind|beyond|(?:in|at the) back of"]),
    ("relation", "in front of", ["(?:right )?in ?front of|ahead of"]),
    ("relation", "touching", ["touching|against|near|close to"]),
    ("relation", "surrounds", ["surround(?:s|ing)?|around"]),
    ("relation", "~surrounds", ["surrounded by"]),
    ("relation", "~on", ["ridden by"]),
    ("relation", "~touching", ["(?:held|carried|worn|hugged) by"]),
    ("relation", "riding", ["(?:rides?|riding|rode)(?: on)?"]),
    ("relation", "holding", ["hold(?:s|ing)?(?: up| onto)?|carry(?:ing)?|carries|wear(?:s|ing)?|dressed in"]),
    ("relation", "holding", ["hug(?:s|ging)|eat(?:s|ing)|petting|stroking|kissing|cuddling"]),
    ("place", "both sides", ["(?:on|at|to) (?:both sides|either side|each side)(?: of)?"]),
    ("place", "foreground", ["(?:in |at )?(?:the )?foreground|(?:in|at|up) (?:the )?front"]),
    ("place", "background", ["(?:in |at )?(?:the )?background|(?:in|at) the back|in the distance"]),
    ("place", "top", ["high up|up high|overhead"]),
    ("place", "bottom", ["low down|down low|down below"]),
    ("place", "", [f"{AT}?(?:the )?(?:(?:far|very) )?{SIDE}(?: {SIDE})?{PART}?(?: of the {PICTURE})?"]),
    ("size", "large", ["large|big|huge|giant|enormous", f"fill(?:s|ing) the {PICTURE}"]),
    ("size", "large", [f"(?:very )?close ?up(?: {PICTURE})?(?: of)?|up close|very close"]),
    ("size", "small", ["small|tiny|distant|far ?away|far off"]),
    ("number", "many", ["(?:a )?(?:lots?|plenty|group|bunch|herd|flock|dozens|row|number) of"]),
    ("number", "many", ["many|several|a few|numerous|multiple|a dozen"]),
    ("number", "2", ["(?:a )?couple of"]),
    ("number", "pair", ["(?:a )?pair of"]),
    ("number", "6", ["half a dozen"]),
    ("number", "1", ["single|lone|solitary"]),
    ("number", "", [rf"(?:at least |more than |exactly )?(?:{NUMBERS.replace(' ', '|')}|[1-9]\d?)(?: or more)?"]),
    # These only look like places, relations, sizes and colours.
    ("word", "", ["black (?:and|&) white|side by side|(?:next to |beside )?(?:each other|one another)"]),
    ("word", "", [f"from (?:above|below|behind|the (?:side|front|back|{SIDE}))", "middle aged"]),
    ("word", "", ["(?:at|for|into) the camera"]),
    ("word", "", ["(?:fac|look|point|turn|head|mov|go)(?:ing|ed|e?s) (?:to the )?(?:left|right)"]),
    ("word", "", ["(?:its|his|her|their) (?:left|right)", "(?:rides?|riding) (?:down|along|through|across|past)"]),
    ("with", "", ["with|has|have|having|had|full of|(?:filled|covered|topped) (?:with|in)|contain(?:s|ing)"]),
    ("pronoun", "", ["it|him|them|her"]),
    ("article", "", ["an?|the|some|any|another|my|our|your|its|his|their|this|these|those"]),
    ("filler", "is", ["is|are|was|were|be|being|that|which|who"]),
    ("filler", "", [f"(?:(?:an?|the|some|my) )?{PICTURE} (?:of|where|with|showing|in which)"]),
    ("filler", "", [f"(?:in (?:the|this) )?{PICTURE}", "(?:show|find|give|get)(?: me)?|search for|please"]),
    ("filler", "", ["i (?:remember|think|want|saw|need)|i'm looking for|there(?:'s)?|here|can (?:be seen|see)"]),
    ("filler", "", ["nothing but|just|only|also|too|very|somewhere|all|both|of|at|by|to|for|as|from"]),
    ("filler", "", [r"[^\w#]"]),
    ("filler", "possessive", ["'s"]),
]  # fmt: skip

# Nouns that nobody could draw a box around.
ABSTRACT = """side corner edge end part half rest front back middle way thing one other area spot space air distance
view background foreground top bottom day night time light dark something anything everything else same item object"""
