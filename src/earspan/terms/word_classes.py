"""The English word lists that the part-of-speech rules use."""

from earspan.terms.lexicon import make_word_set

ARTICLES = make_word_set("a an the my your our their its his")
DETERMINERS = ARTICLES | make_word_set("every another no any")
DEMONSTRATIVES = make_word_set("this these those her some all")
OBJECT_PRONOUNS = make_word_set(
    "me him us them it myself yourself ourselves something anything everything"
)
SUBJECT_PRONOUNS = make_word_set("i we you they he she")
MODALS = make_word_set("will would can could should must may might shall 'll 'd cannot")
DO = make_word_set("do does did")
NEGATED_AUXILIARIES = DO | make_word_set("ca wo")
BE = make_word_set("be am is are was were been being 'm 're")
HAVE = make_word_set("have has had having 've")
PREPOSITIONS = make_word_set(
    "of for in with at from by without into on per under during between against via"
)
ADVERBS = make_word_set(
    "not n't never also just always then still already often even now only ever sometimes first"
)
SUBORDINATORS = make_word_set(
    "if when that because before after unless until while once as whether how what why where"
    " and but or so do did can could will would should"
)
CLAUSE_OPENERS = frozenset(["", '"', "“", ":", ";", "(", ".", "!", "?", "•", "–", "—"])
# Lemmas and adjectives after which "to" marks an infinitive, and is no preposition.
INFINITIVE_GOVERNORS = make_word_set(
    "want need have try plan hope decide like love wish intend expect fail refuse forget remember"
    " begin start continue choose attempt seem tend ought able unable how ready willing easy hard"
    " difficult possible impossible happy sure unlikely likely whether not important"
    " necessary agree promise manage learn prefer aim afford free about here"
)
PREPOSITIONAL_GOVERNORS = make_word_set(
    "due thanks according prior next related compared similar subject owing access"
)
PREPOSITIONAL_ADJECTIVES = make_word_set(
    "sensitive resistant harmful prone vulnerable identical comparable relevant specific immune"
    " exposed limited attached connected linked adjacent superior inferior available applicable"
)
NUMBER_WORDS = make_word_set("two three four five six seven eight nine ten")
# Verbs that take an object and then an infinitive.
CAUSATIVES = make_word_set(
    "ask tell want need allow like help force enable encourage remind invite expect require"
)
BARE_DESTINATIONS = make_word_set(
    "bed work school class court market town church press trial war sea camp print waste pot seed"
)
TIME_NOUNS = make_word_set(
    "morning afternoon evening night day week weekend month year time next last same whole other"
    " following first lot bit few little way"
)
# Nouns and adjectives that take an infinitive even after a determiner: "a chance to order".
INFINITIVE_HEADS = make_word_set(
    "opportunity chance ability reason enough"
    " effort decision permission option where what easier easiest best better glad pleased"
    " required allowed supposed asked forced unwilling safe nice"
)
# Imperatives that a purpose clause often follows: "Press OK to print labels".
INSTRUMENT_VERBS = make_word_set("click tap press swipe use")
# Words after which "to" may be a preposition: "Tap Add to cart".
DIRECTIONAL_WORDS = make_word_set(
    "link links path route way access shortcut next back go return add send move copy export save"
    " print scan switch connect transfer cable"
)
# Plurals that modify another noun: "the savings account for Ann".
ATTRIBUTIVE_PLURALS = make_word_set(
    "sales savings parts goods operations systems services settings accounts payments sports arts"
    " customs benefits claims earnings communications securities materials records jobs utilities"
    " expenses rewards returns works arms drinks weapons rights skills events options"
)
PLURAL_DETERMINERS = make_word_set("these those many most both several")
BARE_COMPLEMENTS = make_word_set("sure what whether why forward")
# Bare objects that make a command, where others make a compound: "Contact details".
IMPERATIVE_OBJECTS = [
    (make_word_set(verbs), make_word_set(objects))
    for verbs, objects in [
        ("contact call email phone ask", "support sales reception customer technical"),
        ("click tap press sign order book register", "here below online"),
        ("click tap press", "ok enter save next cancel start continue"),
        ("download install", "updates"),
        ("save discard", "changes"),
    ]
]
# As nouns, these need a determiner: "have a go".
MOSTLY_VERBS = make_word_set("go say think keep try give sell take find meet get come look wonder")
GERUND_GOVERNORS = make_word_set("enjoy continue try keep mind avoid quit")
INDEFINITE_PRONOUNS = make_word_set("someone somebody anyone anybody everyone everybody nobody")
VERB_MARKERS = make_word_set("we they he she please plz pls wanna gonna gotta dont cant didnt")
SHARES = make_word_set("half most much nearly almost roughly")
LET_US = frozenset([("let", "'s"), ("let", "us"), ("let", "me")])
PARTICLES = make_word_set("in out up down off on over back")
