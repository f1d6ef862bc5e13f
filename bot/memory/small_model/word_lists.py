"""Kinds of English words, as alternatives for a regular expression."""


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(word.replace('_', ' ') for word in words.split())})"


OCCUPATION = _any_of(
    """accountant actor actress administrator advis[eo]r analyst architect artist assistant attorney
    baker banker barber barista bartender builder butcher carpenter cashier chef chemist cleaner
    clerk coach consultant cook counsell?or dentist designer dev developer director doctor economist
    editor electrician engineer farmer firefighter florist freelancer hairdresser illustrator
    instructor interpreter journalist lawyer lecturer librarian manager mechanic midwife musician
    nurse officer paramedic pharmacist photographer physician physicist pilot plumber professor
    programmer receptionist researcher scientist secretary soldier solicitor student surgeon
    sysadmin tailor teacher technician translator tutor vet veterinarian waiter waitress welder
    worker writer (?:bus|taxi|truck|lorry|train)_driver [a-z]+ologist [a-z]*therapist"""
)
BACKGROUND = _any_of(
    """african american arab argentin(?:e|ian) asian australian austrian belgian black brazilian
    british buddhist bulgarian canadian catholic chilean chinese christian colombian croatian cuban
    czech danish dutch egyptian english estonian european filipin[ao] finnish french german ghanaian
    greek hindu hispanic hungarian icelandic indian indonesian iranian iraqi irish israeli italian
    jamaican japanese jewish kenyan korean latin[ao] lebanese malaysian mexican mormon moroccan
    muslim nigerian norwegian pakistani persian peruvian polish portuguese romanian russian scottish
    serbian sikh spanish swedish swiss syrian taiwanese thai turkish ukrainian vietnamese welsh"""
)
LANGUAGE = _any_of(
    """afrikaans arabic basque bengali catalan czech dutch esperanto farsi french german greek
    gujarati hebrew hindi latin malay mandarin punjabi swahili tagalog tamil telugu thai urdu welsh
    yoruba zulu [a-z]{2,}(?:ish|ese|ian|ean|ic)"""
)
DIET = _any_of("vegan vegetarian pescatarian gluten.free dairy.free teetotal")
CONDITION = _any_of(
    """married engaged divorced widowed single pregnant retired unemployed self.employed diabetic
    asthmatic dyslexic autistic deaf blind colou?r.?blind (?:left|right).handed lactose.intolerant
    gay lesbian bisexual trans(?:gender)? non.?binary"""
)
AILMENT = _any_of(
    """adhd anxiety arthritis asthma autism depression diabetes dyslexia eczema epilepsy insomnia
    migraines ocd ptsd [a-z']+_(?:disease|disorder|syndrome)"""
)
RELATIVE = _any_of(
    """wife husband partner girlfriend boyfriend fianc[eé]e? son daughter mother mum mom father dad
    sister brother"""
)
ANIMAL = _any_of(
    """dog cat puppy pup kitten rabbit bunny hamster parrot horse ferret turtle tortoise snake
    goldfish lizard guinea_pig"""
)
COUNT = _any_of(r"an? one two three four five six seven eight nine ten twin \d{1,2}")
MONTH = _any_of(
    "january february march april may june july august september october november december"
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

EMPHASIS = _any_of(
    """really also just still now currently actually absolutely totally honestly truly definitely
    originally recently finally mostly mainly usually always"""
)
"""Adverbs that change nothing about whether a statement holds."""

POINTING = _any_of(
    """it its this that these those them they their him her his he she you your yours u ur me us
    here there what how when where why which who whatever one ones both either everything anything
    something nothing the_(?:way|idea|sound|look|first|second|third|last|other|latter|former|same)
    myself everyone everybody life video song clip track option answer reply response suggestion
    version"""
)
"""Words that mean nothing outside the conversation in which they were said."""

TEMPORARY = _any_of(
    """today tonight tomorrow yesterday right_now for_now at_the_moment so_far atm rn again yet
    this_(?:time|once|morning|afternoon|evening|week|weekend) minutes? hours? a_(?:bit|sec|second)
    question problem issue error bug idea clue doubt feeling thought request favou?r meeting
    headache cold fever hangover mess idiot fool moron genius file script code function list
    variable test server trouble time point plan chance fan"""
)
"""Words that signal a temporary state or task, over by the next conversation."""

NO_HABIT = _any_of(
    """think thought know knew see saw mean meant guess hope wonder want wanna need understand agree
    disagree believe feel felt suppose bet swear promise appreciate apologi[sz]e admit doubt
    remember recall forget forgot get got gotta give gave try ask expect wish miss hear found find
    care mind reckon figure notice reali[sz]e can cannot could will would shall should may might
    must am was had did do have like love hate enjoy prefer adore went made took came said told lost
    left ran ate bought sent put let met read wrote won broke fell began kept quit look seem set
    stay even held hit wore were sold built brought caught drove flew grew paid saw sat slept spent
    stood threw woke [a-z]+ed"""
)
"""Verbs that, after "I", describe a thought, a wish or the past, not a habit."""

NO_NAME = _any_of(
    """back later soon sometime anytime asap crazy mad stupid lazy naive old.fashioned paranoid
    cynical biased curious surprised impressed names ok okay fine good great sorry sure done ready
    tired bored confused lost new home secret private unknown hard long common weird wrong
    irrelevant guess none nobody batman groot dead alive shocked excited happy sad angry hungry sick
    busy free late serious stuck screwed cooked dying crying speechless thrilled spartacus"""
)
"""What follows "call me", "I'm" or "my name is" without being a name."""
