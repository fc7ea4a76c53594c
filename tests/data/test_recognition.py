"""Names propose and cells confirm. Each header is filled with the same six made-up reviews."""

import datetime
import json

import pytest

from dataset_scripts import InputError, ReadOptions, read_reviews
from dataset_scripts.reviews import open_reviews
from dataset_scripts.wanted import SCORING_ROLES

TEXTS = [
    "Boils a litre in three minutes and stays quiet.",
    "It leaks at the gauge when it is full.",
    "Fits a laptop and two bottles with room left.",
    "The zip jammed in the second week.",
    "Nice.",
    "Good value for the price, I would buy again.",
]
REPLY = "Thank you for your feedback, please write to our support desk so that we can help"
ROLES = {
    "text": TEXTS,
    "title": ["Quick", "Leaks", "Roomy", "Zip", "Ok", "Value"],
    "rating": [5, 1, 4, 2, 5, 4],
    "product_id": ["K-101"] * 3 + ["B-202"] * 3,
    "helpful_votes": [4, 2, 0, 7, 0, 0],
    "unhelpful_votes": [0, 1, 0, 3, 0, 0],
    "date": [datetime.date(2024, 3, day) for day in range(13, 19)],
}
CELLS = {role.split("_")[0]: cells for role, cells in ROLES.items()} | {
    "reply": [f"{REPLY}.", "", "", f"{REPLY} soon.", "", ""],
    "average": [4.2] * 3 + [3.9] * 3,
    "later": ["2025-01-01"] * 5 + ["2025-01-02"],
    "names": ["Steel Kettle"] * 3 + ["Day Bag"] * 3,
    "people": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"],
    "counts": [1, 0, 0, 2, 9, 0],
    "countries": ["US", "DE", "US", "US", "FR", "DE"],
    "sellers": ["Nordvik", "Evim"] * 3,
    "ratio": [1, 0.5, 0, 0.7, 0, 0],
    "same": [7] * 6,
    "blank": [""] * 6,
}


def table(header):
    """`name=kind|name=kind`"""
    columns = dict(column.rsplit("=", 1) for column in header.split("|"))
    return [{name: CELLS[kind][row] for name, kind in columns.items()} for row in range(len(TEXTS))]


def read(reviews, **options):
    return read_reviews(reviews, options=ReadOptions(**options))[0].to_pydict()


@pytest.mark.parametrize(
    "header",
    [
        "content=text|score=rating|thumbsUpCount=helpful|at=date|replyContent=reply|repliedAt=later|appId=product",
        "comment_post_ID=product|comment_author=people|comment_date=date|comment_content=text|comment_parent=same",
        "entity_id=same|sku=product|title=title|detail=text|store_id=same|created_at=date",
        "Review Creation Date=date|Review Content=text|Comment Content=reply|Comment Date=later|Thumbs Down=unhelpful",
        "商品ID=product|用户昵称=people|评价内容=text|评分=rating|点赞数=helpful|回复数=counts|评论时间=date|商家回复=reply",
        "商品名=product|評価=rating|投稿時間=date|タイトル=title|レビュー本文=text|参考になった数=helpful",
        "상품번호=product|구매자평점=rating|리뷰상세내용=text|리뷰도움수=helpful|리뷰등록일=date",
        "Référence produit=product|Note=rating|Note moyenne=average|Titre de l'avis=title|Avis=text|Avis utile=helpful|"
        "Avis inutile=unhelpful|Réponse du marchand=reply|Date de l'avis=date|Date de commande=later",
        "ID del producto=product|Puntuación=rating|Comentario del cliente=text|Votos útiles=helpful|"
        "Votos no útiles=unhelpful",
        "Artikelnummer=product|Bewertung=rating|Bewertungstext=text|Bewertungsdatum=date|Hilfreich (Ja)=helpful|"
        "Hilfreich (Nein)=unhelpful",
        "Артикул товара=product|Количество звезд=rating|Текст отзыва=text|Ответ продавца=reply|Лайки=helpful",
        "drugName=product|review=text|usefulCount=helpful|reviewer_helpful_votes=counts",
        "text=text|helpfulness=ratio|total_pos_feedback_count=helpful|total_neg_feedback_count=unhelpful",
        "product_name=product|Rate=rating|Review=title|Summary=text",
        "Which product did you buy?=product|How would you rate it?=rating|Tell us what you think about it=text",
        "text=text|quantity=counts|country=countries|photos=counts|review_author=people|avg_rating=average",
        "sku=product|text=text|rating=average|product_rating=rating",
        "zxq=product|qwv=rating|vvk=text|kkz=date",
        "product_id=product|asin=product|text=text|date=date|created=date|scraped_at=later",
        "kBewertung=counts|kArtikel=product|kKunde=same|cTitel=title|cText=text|nHilfreich=helpful|"
        "nNichtHilfreich=unhelpful|nSterne=rating|dDatum=date",
        "OXID=people|OXSKU=product|OXTITLE=title|OXTEXT=text|OXRATING=rating|OXCREATE=date",
        "message=text|likeDislike.totalLike=helpful|likeDislike.totalDislike=unhelpful",
        "Ürün Adı=product|Yorum Başlığı=title|Yorum İçeriği=text|Puan=rating",
        "produkt=product|treść=text|data_wystawienia=date|data_zakupu=later",
        "اسم المنتج=product|التقييم=rating|التعليق=text|الإعجابات=helpful",
        "景点名称=product|总评分=rating|点评内容=text|有用数=helpful",
        "Package Name=product|Star Rating=rating|Review Text=text",
        "name=product|reviews.title=title|reviews.text=text|reviews.username=people",
        "customer_title=title|customer_text=text|user_likes=helpful|user_id=people",
    ],
    ids=lambda header: header[:25],
)
def test_each_column_gets_its_role_and_no_other_has_one(header):
    reviews, kinds = read(table(header)), {column.rsplit("=", 1)[1] for column in header.split("|")}
    for role, cells in ROLES.items():
        assert reviews[role] == cells if role.split("_")[0] in kinds else not any(reviews[role]), role


@pytest.mark.parametrize(
    ("column", "role"), [("zxq=names", "product_id"), ("zxq=rating", "rating"), ("zxq=helpful", "helpful_votes")]
)
def test_an_unused_column_that_looks_the_part_is_asked_about(column, role):
    reviews = table(f"text=text|{column}")
    with pytest.raises(InputError, match=f"--column {role}=zxq") as error:
        read(reviews)
    assert (error.value.remedy.role, error.value.remedy.choices) == (role, ["zxq"])
    assert read(reviews, columns={role: "zxq"})[role] == [row["zxq"] for row in reviews]
    assert not any(read(reviews, columns={role: ""})[role])
    assert role in SCORING_ROLES or open_reviews([reviews], wanted=SCORING_ROLES)  # `score` has no need to ask


def titled(name, cells, text="text"):
    return [{name: cell, text: f"{TEXTS[at % 6]} ({at})"} for at, cell in enumerate(cells)]


@pytest.mark.parametrize("text", ["text", "Review"])
@pytest.mark.parametrize("name", ["Title", "Name", "Tytuł", "タイトル"])
@pytest.mark.parametrize(
    "works",
    [
        ["Moth", "Vale", "Moth", "Harbor", "Vale", "Moth"],
        ["Moth", "Moth", "Vale", "Vale", *"Harbor Ferry Lantern Mill Orchard Quarry Tide Summit".split()],
        ["The Great Ferry", "Super Mira", "The Great Ferry", "Super Mira"],
        ["星の港", "鉄の谷", "星の港", "灯りと蛾", "鉄の谷"],
        ["Moth", "Moth", "Moth", "Vale"],
    ],
)
def test_a_title_or_name_that_repeats_is_never_ranked_as_one_product(works, name, text):
    reviews = titled(name, works, text)
    with pytest.raises(InputError, match=f"--column product_id={name}"):
        read(reviews)
    answered = read(reviews, columns={"product_id": name})
    assert (answered["product_id"], any(answered["title"])) == (works, False)


def test_titles_that_repeat_praise_are_the_reviews_own():
    titles = ["Great product", "Five Stars", "Leaks", "Great product", "Five Stars", "Sehr gut!", "Sehr gut!"]
    reviews = read(titled("Title", titles, "Review"))
    assert (reviews["title"], any(reviews["product_id"])) == (titles, False)


def test_a_name_beside_the_reviewers_is_the_products():
    assert read(table("Name=names|Reviewer=people|Review=text"))["product_id"] == CELLS["names"]


def test_a_seller_is_not_taken_for_the_product_beside_another_id():
    with pytest.raises(InputError, match="--column product_id=contentId"):
        read(table("contentId=product|comment=text|sellerName=sellers"))


def test_down_votes_in_an_unknown_language_are_asked_about():
    with pytest.raises(InputError, match='--column "unhelpful_votes=zx qwv"'):
        read(table("text=text|qwv=helpful|zx qwv=unhelpful"), columns={"helpful_votes": "qwv"})


def test_ids_that_disagree_are_asked_about():
    with pytest.raises(InputError, match="'product_id' and 'asin' could each be the product id"):
        read(table("text=text|product_id=product|asin=people"))


def test_a_column_named_as_metadata_may_still_name_the_product():
    reviews = read(table("text=text|product_name=names"), columns={"metadata": "product_name"})
    assert reviews["product_id"] == CELLS["names"]


def test_one_real_parent_is_one_product():
    assert read(table("text=text|sku=product|parent_id=same"))["product_id"] == ["7"] * 6


def test_an_id_that_some_of_a_products_reviews_lack_does_not_cut_it_in_two():
    reviews = table("text=text|sku=product|product_name=names")
    reviews[0]["sku"] = ""
    assert read(reviews)["product_id"] == CELLS["names"]


def test_a_title_that_goes_with_the_product_is_the_products():
    reviews = read(table("book_id=product|title=names|review=text"))
    assert (reviews["title"], reviews["metadata"][0]) == ([""] * 6, [{"key": "title", "value": "Steel Kettle"}])


@pytest.mark.parametrize("cells", [[1, 2], [["a b"], ["c d"]], [{"n": 1}, {"n": 2}], ["https://a.example/b"] * 5])
def test_numbers_lists_objects_and_links_are_never_the_text(cells):
    with pytest.raises(InputError, match="--column text=COLUMN"):
        read([{"review": cell, "id": "x"} for cell in cells])


def test_named_texts_are_joined(r2hp, write):
    reviews = [{"a": "First", "b": "second"}, {"a": "", "b": "Only"}]
    assert read(reviews, columns={"text": ["b", "a"]})["text"] == ["second\nFirst", "Only"]
    path = write(json.dumps(reviews))
    assert "text=a+b" in r2hp("score", path, "--column", "text=a", "--column", "text=b").err
    assert "name one column" in r2hp("score", path, "--column", "rating=a", "--column", "rating=b").err


def test_a_text_that_is_under_another_key_in_some_records_is_not_lost():
    assert read([{"comment": text} for text in TEXTS[:-1]] + [{"content": TEXTS[-1]}])["text"] == TEXTS


def test_a_lone_first_line_may_be_a_header_or_a_review(write):
    path = write("\n".join(["Lovely", *TEXTS]))
    with pytest.raises(InputError, match="may be a header or a review"):
        read(path)
    assert read(path, columns={"text": "Lovely"})["text"] == TEXTS
    assert read(path, columns={"text": "column 1"})["text"] == ["Lovely", *TEXTS]
    assert read(write("\n".join(TEXTS)))["text"] == TEXTS


REVIEWS = table("text=text|stars=rating")
WITH_SKUS = table("sku=product|text=text|stars=rating")
ANSWER = {"text": "The very same thing happened to mine as well", "likes": 1, "date": "2025-01-01", "user": "Ann"}
BY_PRODUCT = {"K-101": REVIEWS[:3], "B-202": REVIEWS[3:]}


@pytest.mark.parametrize(
    "document",
    [
        BY_PRODUCT,
        {"products": {sku: {"rating": 4.2, "reviews": reviews} for sku, reviews in BY_PRODUCT.items()}},
        [{"product": {"id": sku}, "reviews": {"count": 3, "items": each}} for sku, each in BY_PRODUCT.items()],
        [{"sku": sku, "description": f"{REPLY} {sku}", "zxq": each} for sku, each in BY_PRODUCT.items()],
        [review | {"comments": [ANSWER] * 3} for review in WITH_SKUS],
        [{"user_id": at, "name": "Ann", "reviews": [each]} for at, each in enumerate(WITH_SKUS)],
        {"positive": WITH_SKUS[:2], "critical": WITH_SKUS[2:], "ok": True},
    ],
)
def test_reviews_are_found_wherever_they_are(write, document):
    reviews = read(write(json.dumps(document)))
    assert all(reviews[role] == ROLES[role] for role in ("text", "rating", "product_id"))
    assert not any([*reviews["helpful_votes"], *reviews["date"]])


@pytest.mark.parametrize("between", [",\n", "\n,"])
def test_a_document_with_a_review_on_each_line_is_not_json_lines(write, between):
    document = '{"reviews": [' + between.join(map(json.dumps, REVIEWS)) + "]}"
    assert read(write(document))["text"] == TEXTS
