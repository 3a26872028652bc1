"""Every weight of the ranking, with its origin. None is stored, so changing one takes effect at once.

*Fitted* weights come from scripts/fit_weights.py, on sketches of training photos. *Set* ones say what users
expect, where such sketches can't show it.
"""

# An object's identity and wholeness. Fitted.
BELIEF = 1.3  # For each factor of e by which it is less than sure, by possibility and necessity.
DISTANCE = 0.5  # For the weighted pattern distance before its scale, which tells apart the very possible.
CUT = 1.8  # For an outline that runs wholly through more of the same thing.
SCATTERED = 4.0  # For parts that don't touch.

# Its place. Fitted.
CENTRE_SPREAD = 0.1  # How far memory moves a box...
SIZE_SPREAD = 0.22  # ...and scales it, in logarithms.
SLACK = 0.05  # Added to each side, since the size of a thin thing is remembered no better than this.
OVERRUN = 0.08  # An edge that is drawn at the frame may be meant this far beyond it.
TAIL = 10.0  # Student's degrees of freedom: a box that is far off is little worse than one that is well off.
HOLLOW = 0.8  # For each factor of e by which an object fills less of the drawn box...
FILL = 0.8  # ...than this.
LEFT_OUT = 3.2  # For a large object that a sketch of the whole frame leaves out.

# Things. Chosen on photos that a trial of the detector's training left out.
# People who draw things leave out the backgrounds, so a thing's box fills the frame only this much.
THINGS_COVER = 0.55
# A detection's box is surer than a group of regions', and its name less so. Chosen on COCO's training photos.
THINGS_TAIL, THINGS_BELIEF = 30.0, 0.7

# Colours. Fitted, on sketches of colours.
COLOUR_ODDS = 3.4  # The log-odds that the very colour is the one remembered...
COLOUR_SLOPE = 13.0  # ...and what they lose for each unit of distance.

# Sketches. Set.
TEMPERATURE = 5.0  # A place that costs this much is reported as a degree of 1/e.
MISSING = 7.5  # For no object at all. Any object costs less, however badly it is placed.
OPTIONAL = 0.3  # An optional object's weight, beside a required one's.
CONSISTENCY = 0.2  # For a label that the rest of the photo wholly speaks against.
STATED = 6.0  # For a stated relation that fails: nearly as bad as a missing object.
CONTACT = 2.0  # For one of contact or depth, which boxes tell less surely.
DRAWN = 0.5  # For a relation between two boxes that fails...
DRAWN_ALONE = 5.0  # ...and this much more where places don't count.
HALVED = 5.0  # For two objects of one kind that are really one, cut in two...
FIRMLY = 0.3  # ...which they surely are when they share this much outline.
PLAINLY = 0.5  # The lead of above over below that is wholly above. Half of a sky's points lie beside a sea's.
SHAPE = 4.0  # For an object that shares nothing with a drawn outline.
FAINT, PROMINENT = 0.45, 0.12  # For each factor of e by which an object with no place is smaller than this.
LABELLED, NOTICEABLE = 0.8, 0.005  # A forbidden label is at least this present, unless smaller than this.
FORBIDDEN = 12.0  # For each factor of e by which a forbidden object is less than surely absent.
ZONE_SPREAD = 0.05  # How far a middle may lie outside the heart of a rough place, for an error of 1.
SIZED, SMALL, LARGE = 1.2, 0.05, 0.3  # For each factor of e by which an area is above small, or below large.
WRONG_COLOUR = 2.5  # The most that a thing's colour can cost. A wrong thing costs more.

# Scores. Chosen on COCO's training photos, with `benchmarks/clues.py --split train`.
STEEPNESS = 2.2  # Of a score beyond the even cost, for each square root of that. The noise of a sum grows so.
# What an object, and its drawn place, cost in a photo that only just matches.
EVEN_LABEL, EVEN_PLACE = 3.4, 1.2
EVEN_LIKENESS = 0.3  # The similarity to an example that only just matches.
RECOUNTED = 60.0  # In place of HALVED, for things that are counted.
SURPLUS, COUNTED = 7.0, 0.02  # About this times the possibility of one thing too many, unless it is smaller.
BESIDE_TEXT = 0.6  # The weight of a sketch beside a text.
# An object that the text names too weighs this, over the text's words, unless more is asked of it.
SAID = 1.5
# In even costs, the credit for having a query's words in names or keywords. It just makes up for a missing object.
FULLTEXT = 1.3
EXAMPLE, RIGHT_MARKS = 4.0, 1.0  # The weights of examples, and of photos that are marked right.
LAYOUT = 2.0  # The weight of the mean cost of an example's objects, at a `layout` of 1.
CONTRAST, PEERS = 6.0, 3  # For each unit by which a wrong photo is nearer than so many of the best hits.

# Region embeddings. Chosen on MSRC's training photos.
ALIKE = 0.6  # The cosine at which two objects are as likely one kind as not.
EMBEDDING_SLOPE = 9.0  # Log-odds for each unit of cosine.
FOCUS = 0.12  # In cosines: how sharply a region in an example's box counts less for looking like the outside.

# Examples. Chosen on Holidays and Corel, which have no training photos.
NEIGHBOURS = 128  # The photos nearest the query, from which the next two corrections are worked out.
EXPANSION, EXPANSION_WEIGHT = 60, 0.7  # Query expansion: how many photos vote, and the weight of their mean.
EXPANSION_POWER = 3  # A photo's vote is its similarity to this power.
HUB_NEIGHBOURS, HUB_WEIGHT = 2, 0.9  # Hubness correction: a photo loses for being near others...
LEAST_HUBNESS = 0.55  # ...but one that is near nothing gains no more than at this similarity.
EMBEDDING_SHARE = 0.5  # Of content's weight, that goes to SigLIP's image embedding.

# Examples. Set.
UNRELATED = -0.45  # What a photo comes to that is like nothing at all. It scores about 0.
SAME = 0.9  # From this similarity to 1 the corrections fade out, so that the same picture scores 1.
ROCCHIO = 0.3  # How far the query moves away from the negative examples.
NEGATIVE_MARGIN = 0.05  # A photo loses once a negative is within this of being its nearest example...
NEGATIVE_REACH = 0.25  # ...and this much further on, it scores half.

# Texts, in SigLIP's cosines. Chosen with the scores.
TEXT_SLOPE = 80.0  # Log-odds for each unit of cosine.
COMMONPLACE = 0.6  # The share of the mean text that is taken off a text. Some photos are near to any word.
EVEN_COSINE, VAGUENESS = 0.062, 0.8  # A photo just matches here, plus this share of the mean photo's cosine.
EVEN_TEXT = 12.0  # The cost of that, so that the best matches of all cost little.
SHUNNED = 3.0  # The weight of a word to avoid, where there is no text.

# Texts. Chosen on training photos.
AVOIDANCE, AVOIDED_FROM = 1.5, -0.025  # Beside a text, an avoided word counts this much, from this cosine up.
