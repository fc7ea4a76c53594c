"""Words that say nothing about a product, for teaching the model that length alone earns nothing."""

from collections.abc import Callable

import numpy as np

_OPENINGS = """Anyway,|Well,|So|Honestly,|To be fair,|Basically,|In any case,|Like I said,|All things considered,
|For what it is worth,|As I mentioned before,|Needless to say,|In my opinion,|When all is said and done,|Okay so
|First of all,|In conclusion,|Having said that,|Believe it or not,|You know,|Um,|Also,|And|But then again,|Overall,"""
_STATEMENTS = """this is my review|I am writing some words here|there is not a lot more to add|it is what it is
|I thought I would share my thoughts|everyone has their own opinion|some people like things and some do not
|I wanted to say a few things about this|that is how I see it|I have been meaning to write this for a while
|this is a product that I bought|your experience may be different|I will keep typing until this is long enough
|thank you for taking the time to read this|I hope that this helps somebody|there are many things one could say
|things happen for a reason|time will tell|life goes on|I do not usually write reviews|please click the button below
|here is another sentence|I am not sure what else to put|the site asks for more characters|you get the idea
|it has its good points and its bad points|this item is an item|we all have to make up our own minds
|a lot could be said one way or the other|I could go on and on|more text goes here|that about sums it up
|it was sunny this morning|my neighbour is away until the weekend|I had toast for breakfast|the train was late again
|have a nice day everyone|I am just telling you what I think|this is very important information|that is the main thing
|I have thought about this carefully|the quick brown fox jumps over the lazy dog|opinions vary from person to person"""
_CLOSINGS = """.|.|.|!|...|, I guess.|, if that makes sense.| and so on and so forth.|, more or less.|, you know.
| and stuff like that.|, to be honest.|, as they say.|, really.| in one way or another.|, generally speaking."""
_SUBJECTS = """the council|our football team|the old castle|a local farmer|the museum|the committee|the island|my uncle
|the university|the railway|the forest|parliament|the orchestra|the harbour|the village|the weather service|the bank
|the mountain road|a flock of geese|the expedition|the city|the company|the lake|the planet|the population|the army"""
_EVENTS = """was founded in|grew quickly after|moved south in|has been closed since|was first described in|won twice in
|lost much of its land in|was rebuilt in|held a meeting in|is expected to change by|reached the coast in|expanded in"""
_ASIDES = """after a long winter|according to the newspaper|and now covers 40 square miles|near the western border
|despite heavy rain|and is visited by about 300 people a day|which surprised many residents|during the summer months
|and its history is well recorded|where wheat and barley are grown|as temperatures fell|and several others followed"""
_SYLLABLES = "la bla um it or em sum do lo con sec te tur ad ip is el sed ut en im qui nis as df xx ha na".split()


def filler_texts(count: int, rng: np.random.Generator) -> list[str]:
    """Passages of empty sentences, of facts about other things, or of nonsense."""

    def pick(choices: str) -> str:
        return rng.choice(choices.replace("\n", "").split("|"))

    def empty() -> str:
        return f"{pick(_OPENINGS) * (rng.random() < 0.5)} {pick(_STATEMENTS)}{pick(_CLOSINGS)}".strip()

    def off_topic() -> str:
        return f"{pick(_SUBJECTS)} {pick(_EVENTS)} {rng.integers(1700, 2030)} {pick(_ASIDES)}."

    def nonsense() -> str:
        return " ".join("".join(rng.choice(_SYLLABLES, rng.integers(1, 4))) for _ in range(8)) + "."

    def passage(write: Callable[[], str]) -> str:
        sentences = (write() for _ in range(rng.integers(1, 9)))
        return ("\n" if rng.random() < 0.2 else " ").join(text[0].upper() + text[1:] for text in sentences)

    writers = (empty, empty, empty, off_topic, off_topic, nonsense)
    return [passage(writers[number % len(writers)]) for number in range(count)]
