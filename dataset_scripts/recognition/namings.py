"""How each role is named, in the meanings of vocabulary.py."""

from .names import Naming

TEXT = Naming(
    (
        "review+text* review+comment* review+description* review+feedback",
        "text* review* comment* feedback*",
        "description",
    ),
    beside="review text comment feedback user",
)
# What a name may say, and still leave the cells to decide
ANY_TEXT = Naming(TEXT.tiers, "user overall shown published created main other total positive negative rating score")
REVIEW_LIST = Naming(("review*",), "positive negative comment feedback user product thing text shown helpful total")
TEXT_PART = Naming(
    ("pros* cons* positive negative like like+not",), beside="review text comment feedback score scale product"
)
TITLE = Naming(("review+title* comment+title", "title"), beside="review text comment", prefixes="customer")
RATING = Naming(("rating overall rating+overall rating*", "score"), beside="review user overall score comment")
ANY_RATING = Naming(RATING.tiers, "review user comment product thing count")
# A count of stars may be the rating, and so may the stars that one reviewer gave "the product".
DOUBTFUL_RATING = Naming(
    ("rating+count rating+total rating+denominator* product+rating thing+rating product+score",), "review score"
)

_COUNTED = "review comment count vote found"
HELPFUL = Naming(
    (
        "helpful+count* helpful+vote* helpful+yes helpfulness+yes helpful+found+user up+vote* up+count up+thumb* "
        "yes+vote positive+vote* positive+feedback+count helpful+positive helpful+up "
        "helpfulness+vote helpfulness+count",
        "helpful* up",
        "like* thumb",
        "helpful+total up+vote+total positive+feedback+total like+total up+thumb+total",
        "helpfulness helpful+score",
        "vote+sum",
        "vote",
    ),
    beside=f"{_COUNTED} yes",
    prefixes="customer",
)
UNHELPFUL = Naming(
    (
        "helpful+not* helpfulness+not down+vote* down+thumb* down not+vote negative+vote* negative+feedback+count "
        "helpful+negative helpful+down",
        "like+not*",
    ),
    beside=f"{_COUNTED} total",
    prefixes="customer",
)
TOTAL = Naming(
    ("total+vote denominator helpful+total helpfulness+total total+feedback", "vote total"),
    f"{_COUNTED} helpfulness helpful",
    "customer",
)

_OF_PRODUCT = "product thing id sku"
PRODUCT_ID = Naming(
    (
        "parent+product parent+sku parent+id",
        "product+id product+key",
        "thing+id page+id",
        "sku",
        "product+id* thing+id* sku*",
        "handle",
        "product+name product+title product",
        "thing+name thing+title thing",
        "product+url thing+url",
        "product+name* product+title* variant+id variant+sku",
        "key",
    ),
    beside=f"{_OF_PRODUCT} seller",
    prefixes="review comment",  # `reviews.productId` is the product's, as `product_review_id` is not
)
VAGUE_PRODUCT_ID = Naming(("id name title url",), f"{_OF_PRODUCT} handle key seller page parent variant review text")
PRODUCT_KEY = Naming((*PRODUCT_ID.tiers[:6], "key", "id", *PRODUCT_ID.tiers[6:8], "name title"), beside=_OF_PRODUCT)
PRODUCT_FACT = Naming(
    ("fact product+description product+name product+title thing+name thing+title thing+description thing+category",),
    beside="product thing name",
)
REVIEWER = Naming(("user",), beside="review name")
DATE = Naming(
    (
        "review+date review+time comment+date comment+time",
        "date",
        "created",
        "published",
        "time",
        "date* created* time*",
        "updated",
    ),
    beside="review comment date time created published",
    prefixes="customer",
)

# Roles that their names settle
PLAIN = {
    "review_id": Naming(("review+id", "id"), beside="review comment"),
    "category": Naming(("category", "main+category"), beside="product review"),
    "funny_votes": Naming(("funny",), beside=_COUNTED),
    "cool_votes": Naming(("cool",), beside=_COUNTED),
    "other_votes": Naming(("other+vote",)),
    "split": Naming(("split",)),
    "corpus": Naming(("corpus",)),
}
MODERATION = Naming(
    ("status state shown published hidden",), beside="review comment status state shown published hidden found id"
)
OF_REVIEWS = (TEXT, TEXT_PART, TITLE, RATING, HELPFUL, UNHELPFUL, TOTAL, PRODUCT_ID, DATE, *PLAIN.values())
