"""What search knows of English beyond SQLite's stemmer. Other languages match by their words."""

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being both but by can could
    did do does doing for from had has have having he her hers him his how i if in into is it its
    me my of on or our ours she should so than that the their them then there these they this
    those to us was we were what when where which while who whom whose why will with would you
    your""".split()
)

# The stemmer joins "deploy" and "deployed", but cannot know that "chose" answers "did … choose".
ASKS_OF_THE_PAST = frozenset("did had has have was were".split())
_IRREGULAR = """begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, choose chose chosen, come came, draw drew drawn,
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone,
    grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
    know knew known, leave left, lose lost, make made, mean meant, meet met, pay paid,
    run ran, say said, see saw seen, sell sold, send sent, sing sang sung,
    sleep slept, speak spoke spoken, spend spent, take took taken, teach taught, tell told,
    think thought, throw threw thrown, wear wore worn, win won, write wrote written"""
FORMS = {word: group for group in map(str.split, _IRREGULAR.split(",")) for word in group}
