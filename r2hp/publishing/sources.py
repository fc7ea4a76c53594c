"""What is known of each corpus and encoder that a model may draw on, for its card."""

from ..common.choices import MADE_UP

_RESEARCH = "It was released for research, and the copy that we had carries no licence."
_SCRAPE = "It is a scrape that states no licence; the reviews belong to their authors and the site."
_CUSTOMER_REVIEWS = (
    'the Amazon Customer Reviews Dataset, which is licensed "for purposes of academic research": "You may not resell, '
    'republish, or make any commercial use of the Reviews Library or its contents".'
)
CORPORA = {
    "amazon": f"Amazon reviews that were released for research (McAuley and colleagues), or {_CUSTOMER_REVIEWS}",
    "amazon-customer-reviews": f"Reviews from {_CUSTOMER_REVIEWS}",
    "amazon-2014": "Amazon reviews of up to 2014 (McAuley and Leskovec 2013; McAuley, Targett, Shi and van den Hengel "
    f"2015; He and McAuley 2016). {_RESEARCH}",
    "webis-cls-10": f"Webis-CLS-10: Amazon in German, French and Japanese (Prettenhofer and Stein 2010). {_RESEARCH}",
    "tripadvisor": f"TripAdvisor hotel reviews (Wang, Lu and Zhai 2010). {_RESEARCH}",
    "womens-clothing": "Women's clothing reviews (Nick Brooks), which are reported to be CC0 at their source.",
    "steam": f"Steam game reviews (github.com/woctezuma/steam-reviews-data and steam-api-data). {_SCRAPE}",
    "naver-movies": f"Naver film comments in Korean (github.com/drexly/movie140reviewcorpus). {_SCRAPE}",
    "yelp": "Yelp's dataset, whose terms allow academic, non-commercial use and forbid redistribution. "
    "Do not publish this model.",
    MADE_UP: "Made-up examples. This model is for trying r2hp only.",
}
ENCODERS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "under the Apache-2.0 licence",
    "sentence-transformers/all-MiniLM-L6-v2": "under the Apache-2.0 licence",
}


def terms_of(corpora: list[str], vectors: str | None) -> list[str]:
    terms = [CORPORA.get(corpus, f"The corpus named {corpus}, whose terms r2hp does not know.") for corpus in corpora]
    if vectors:
        terms.append(f"Word vectors from {vectors}, {ENCODERS.get(vectors, 'whose terms r2hp does not know')}.")
    return terms
