"""Every weight of the ranking, with its origin. None is stored, so changing one takes effect at once.

*Fitted* weights come from scripts/fit_weights.py, on sketches of training photos. *Set* ones say what users
expect, where such sketches can't show it.
"""

# An object's identity. Fitted.
BELIEF = 1.3  # For each factor of e by which it is less than sure, by possibility and necessity.
DISTANCE = 0.5  # For the weighted pattern distance before its scale, which tells apart the very possible.
CONSISTENCY = 0.2  # For a label that the rest of the photo wholly speaks against.
CUT = 1.8  # For an outline that runs wholly through more of the same thing.
SCATTERED = 4.0  # For parts that don't touch.

# Its place. Fitted.
CENTRE_SPREAD = 0.1  # How far memory moves a box...
SIZE_SPREAD = 0.22  # ...and scales it, in logarithms.
SLACK = 0.07  # Added to each side, since the size of a thin thing is remembered no better than this.
OVERRUN = 0.08  # An edge that is drawn at the frame may be meant this far beyond it.
TAIL = (
    10.0  # Student's degrees of freedom: a box that is far off is not much worse than one that is well off.
)
HOLLOW = 0.8  # For each factor of e by which an object fills less of the drawn box...
FILL = 0.8  # ...than this.

# The sketch as a whole. Fitted.
MISSING = 7.5  # For no object at all. Any object costs less, however badly it is placed.
LEFT_OUT = 3.2  # For a large object that a sketch of the whole frame leaves out.
DRAWN = 0.5  # For a relation between two boxes that fails.
HALVED = 5.0  # For two objects of one kind that are really one, cut in two...
FIRMLY = 0.3  # ...which they surely are when they share this much outline.

# Colours. Fitted, on sketches of colours.
COLOUR_ODDS = 4.0  # The log-odds that the very colour is the one remembered...
COLOUR_SLOPE = 18.0  # ...and what they lose for each unit of distance.

# Sketches. Set.
TEMPERATURE = 5.0  # A mean cost of this much scores 1/e, which makes a good match score about 0.8.
OPTIONAL = 0.3  # An optional object's weight, beside a required one's.
STATED = 6.0  # For a stated relation that fails: nearly as bad as a missing object.
DRAWN_ALONE = 5.0  # Added to DRAWN where places don't count.
PLAINLY = 0.5  # The lead of above over below that is wholly above. Half of a sky's points lie beside a sea's.
SHAPE = 4.0  # For an object that shares nothing with a drawn outline.
FAINT, PROMINENT = 0.45, 0.12  # For each factor of e by which an object with no place is smaller than this.
LABELLED, NOTICEABLE = 0.8, 0.005  # A forbidden label is at least this present, unless smaller than this.

# Region embeddings. Chosen on MSRC's training photos.
ALIKE, EMBEDDING_SLOPE = (
    0.6,
    9.0,
)  # The cosine at which two objects are as likely one kind as not, and its log-odds.
FOCUS = (
    0.12  # In cosines: how sharply the regions in an example's box count less for looking like the outside.
)

# Examples. Chosen on Holidays and Corel, which have no training photos.
NEIGHBOURS = 128  # The photos nearest the query, from which the next two corrections are worked out.
EXPANSION, EXPANSION_WEIGHT, EXPANSION_POWER = (
    60,
    0.7,
    3,
)  # Query expansion: photos, weight, and the power of their similarity.
HUB_NEIGHBOURS, HUB_WEIGHT = 2, 0.9  # Hubness correction: a photo loses for being near others...
LEAST_HUBNESS = 0.55  # ...but one that is near nothing gains no more than at this similarity.
EMBEDDING_SHARE = 0.5  # Of content's weight, that goes to SigLIP's image embedding.

# Examples. Set.
UNRELATED = -0.45  # What a photo comes to that is like nothing at all. It scores about 0.
SAME = 0.9  # From this similarity to 1 the corrections fade out, so that the same picture scores 1.
ROCCHIO = 0.3  # How far the query moves away from the negative examples.
NEGATIVE_MARGIN = (
    0.05  # A photo loses once it is within this of being nearer to a negative than to any positive...
)
NEGATIVE_REACH = 0.25  # ...and this much further on, it scores half.
NEUTRAL = 0.35  # The similarity of photos that have nothing much in common.

# Texts, in SigLIP's cosines. Set: a photo that a text describes has about 0.11, and an unrelated one 0.01.
FITS, AVOIDED, TEXT_STEP = (
    0.065,
    0.05,
    0.02,
)  # Where a score is one half, and the step of one unit of log-odds.
# Beside a text, what an avoided word adds counts this much, from this cosine up. Chosen on MSRC's training photos.
AVOIDANCE, AVOIDED_FROM = 1.5, -0.025
UNSUITED = (
    0.15  # For each unit of log-odds by which a new word doesn't suit a photo. Chosen on training photos.
)
