"""The names that people give to columns.

A name is compared in lower case, without separators or a prefix such as "review". Each role lists
its spellings in tiers: an earlier tier wins, and two columns in one tier are ambiguous.
"""

import re

from .tables.header import heading

_PRODUCT_IDS = (
    "parentasin productparent parentid parentproductid parentsku",
    "productid productproductid asin productasin businessid itemid productkey "
    "listingid appid restaurantid hotelid bookid",
    "asins sku productsku itemsku productcode itemcode itemnumber productnumber gtin ean upc isbn",
    "producthandle handle productslug key clothingid",
)
REVIEW_ROLES = {
    "text": (
        "reviewtext reviewbody reviewcontent reviewmessage reviewdescription reviewcomment commentcontent",
        "text body content review reviews comment comments message feedback fulltext",
    ),
    "title": (
        "reviewtitle reviewheadline reviewsummary reviewsubject reviewheading",
        "title headline summary subject heading",
    ),
    "rating": ("reviewrating starrating reviewstars rating stars overall overallrating ratings star", "score rate"),
    "product_id": (*_PRODUCT_IDS, "productname producttitle businessname itemname product item", "producturl"),
    "review_id": ("reviewid", "id commentid"),
    "date": (
        "unixreviewtime",
        "reviewdate reviewtime reviewdatetime reviewtimestamp",
        "date",
        "timestamp datetime time",
        "createdat created datecreated createddate creationdate submissiontime submittedat submitted submissiondate",
        "publishedat published datepublished publisheddate postedat posted dateposted posteddate dateadded at",
    ),
    "category": ("productcategory category", "maincategory maincat primarycategory"),
    "helpful_votes": (
        "helpfulvotes helpfulvote helpfulyes helpfulcount helpful numhelpful foundhelpful voteshelpful helpfulness "
        "helpfulnessnumerator useful usefulvotes usefulcount votesuseful totalposfeedbackcount positivefeedbackcount "
        "upvotes upvote upvotecount up votesup thumbsup thumbsupcount positivevotes yesvotes",
        "likes likecount likescount numlikes",
        "votes vote votecount",
    ),
    "unhelpful_votes": (
        "unhelpfulvotes unhelpfulvote helpfulno unhelpfulcount unhelpful numunhelpful nothelpful nothelpfulvotes "
        "nothelpfulcount votesunhelpful totalnegfeedbackcount negativefeedbackcount "
        "downvotes downvote downvotecount down votesdown thumbsdown thumbsdowncount negativevotes novotes",
        "dislikes dislikecount dislikescount numdislikes",
    ),
    "total_votes": (
        "totalvotes votestotal totalvote totalvotecount allvotes "
        "helpfulnessdenominator helpfultotal totalfeedbackcount",
        "votes votecount numvotes outof",
    ),
    "funny_votes": ("funny votesfunny funnyvotes",),
    "cool_votes": ("cool votescool coolvotes",),
    "other_votes": ("othervotes",),
    "split": ("split",),
    "corpus": ("corpus",),
}
# The words of a moderation column's name, by what a yes in it means.
YES_WITHHOLDS = set(
    "hidden hide spam rejected deleted removed blocked banned unpublished unapproved archived pending withheld "
    "suppressed disabled versteckt verborgen abgelehnt gesperrt masqué rejeté oculto rechazado nascosto скрыт спам "
    "非公開 隐藏".split()
)
YES_SHOWS = set(
    "published publish approved visible public live active shown show displayed display enabled accepted curated "
    "veröffentlicht freigegeben sichtbar aktiv publié approuvé validé publicado aprobado aprovado pubblicato "
    "approvato gepubliceerd goedgekeurd опубликован одобрен 公開 显示".split()
)
VERDICT_WORDS = set(
    "status state moderation moderated approval visibility publication statut état estado stato stan durum "
    "статус модерация 状态 ステータス 状態 상태".split()
)
FILLER_WORDS = {"is", "was", "review", "reviews", "comment", "as", "marked", "flag", "code", "ist", "est"}
PRODUCT_KEYS = (*_PRODUCT_IDS, "id", "productname producttitle businessname itemname product item name title")

REVIEW_PREFIXES = ("reviews", "review", "customer", "comment", "user")  # stripped, unless only "id" is left
PRODUCT_PREFIXES = ("products", "product", "business", "item", "restaurant", "listing")
NOT_THE_REVIEW = {*PRODUCT_PREFIXES, "reply", "response", "answer", "owner", "seller", "merchant", "question", "alt"}
REVIEWER_NAMES = {"author", "authorname", "reviewer", "reviewername", "username", "profilename", "customername"}

# In a file of reviews, these describe the product although they have no prefix.
PRODUCT_FIELDS = set(
    "brand brandname manufacturer vendor store category categories maincategory maincat primarycategory "
    "primarycategories secondarycategory description subhead feature features details ingredients price "
    "priceusd material salesrank attributes hours".split()
)
ASPECTS = {"price", "ingredients", "features", "material", "description"}
YELP_BUSINESS_FIELDS = set("name address fulladdress city state postalcode neighborhood neighborhoods".split())
WHOLE_PRODUCT = {"metadata", "product", "productmetadata", "business"}

# Words that keep a column out of the metadata: it is about reviews or their votes, or it is a link.
REVIEW_WORDS = set(
    "review reviews reviewer rating ratings stars star vote votes helpful unhelpful helpfulness useful "
    "upvotes downvotes likes dislikes funny cool date user username customer email".split()
)
LINK_WORDS = set("url urls image images imageurl imurl img video videos link picture pictures thumbnail".split())
NOT_DESCRIPTIVE = set(
    "related alsobuy alsoview boughttogether similaritem latitude longitude open isopen index".split()
)


def words(name: str) -> list[str]:
    """`reviewText`, `Review Text` and `review_text` all give ["review", "text"]."""
    name = re.sub(r"_[xy]$", "", heading(name))  # pandas marks both sides of a merge, which leaves them ambiguous
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def squashed(name: str) -> str:
    return "".join(words(name))
