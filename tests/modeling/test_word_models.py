"""MTNL and EG-CNN against their equations, written out one word and one n-gram at a time."""

import pytest
import torch
from huggingface_hub.errors import StrictDataclassError

from modeling_r2hp import MODELS, MTNLConfig
from modeling_r2hp.token_ids import FIRST_PIECE, KEY_END, LINE_END, PAD, START, UNKNOWN
from modeling_r2hp.words import ALPHABET
from r2hp import Scorer
from r2hp.checkpoints.checkpoint import Checkpoint
from r2hp.training.data.examples import Targets, TrainingBatch
from r2hp.training.objectives.objective import Objective

PIECES = [*[""] * FIRST_PIECE, "▁the", "▁lid", "▁un", "do", "ne", ".", "▁", "é", "▁a"]
THE, LID, UN, DO, NE, STOP, SPACE, ACUTE, A = range(FIRST_PIECE, len(PIECES))
REVIEW = [START + 2, THE, LID, KEY_END, UN, DO, NE, STOP, LINE_END, SPACE, ACUTE, THE, A]
WORDS = [("the", THE), ("lid", LID), (":", KEY_END), ("undone", UNKNOWN), (".", STOP), ("é", ACUTE), ("the", THE)]
WORDS += [("a", A)]


def tiny(architecture="mtnl", **settings):
    torch.manual_seed(0)
    kind = MODELS[architecture]
    sizes = {"embedding_size": 5, "character_size": 3, "character_filters": 2, "filters": 4}
    model = kind(kind.config_class(vocab_size=len(PIECES), **sizes, **settings)).eval()
    model.words.learn_spellings(PIECES)
    for weight in (*model.parameters(), *[getattr(model, "topics", torch.zeros(1))]):
        weight.data.normal_(std=0.4)
    return model


def feature_map(convolution, vectors):
    """A narrow convolution's columns, before their activation."""
    vectors = vectors + [torch.zeros_like(vectors[0])] * (convolution.window - len(vectors))
    runs = [torch.cat(vectors[at : at + convolution.window]) for at in range(len(vectors) - convolution.window + 1)]
    return torch.stack([convolution.filters.weight @ run + convolution.filters.bias for run in runs])


def joint_embeddings(model):
    """Equations 1 to 6."""
    embeddings = []
    for spelling, number in WORDS:
        u = [model.words.characters.weight[ALPHABET.find(character) + 2] for character in spelling]
        h = [feature_map(convolution, u).tanh().max(0).values for convolution in model.words.convolutions]
        embeddings.append(torch.cat([*[model.embeddings.weight[number]] * model.config.reads_words, *h]))
    return embeddings


def classified(model, review=REVIEW):
    """Beside a longer review, whose padding must not matter."""
    outputs = model.classify(torch.tensor([review + [PAD] * 9, [A] * (len(review) + 9)]))
    return {name: output[0] for name, output in outputs.items()}


@pytest.mark.parametrize(
    "settings", [{}, {"reads_characters": False}, {"reads_words": False}, {"pooling": "mean"}, {"pooling": "max"}]
)
def test_mtnl_is_equations_1_to_12(settings):
    model, pooled = tiny(**settings), []
    for number, convolution in enumerate(model.convolutions):
        q = feature_map(convolution, joint_embeddings(model)).tanh()
        if model.config.pooling == "attention":
            w_a, r = model.attentions[number].projection.weight, model.attentions[number].query.weight[0]
            a = torch.stack([r @ (w_a @ column).tanh() for column in q]).softmax(0)
            pooled.append(a @ q)
        else:
            pooled.append(q.mean(0) if model.config.pooling == "mean" else q.max(0).values)
    x = torch.cat(pooled)
    torch.testing.assert_close(classified(model)["logits"], model.helpfulness.weight[0] @ x + model.helpfulness.bias[0])
    torch.testing.assert_close(classified(model)["rating"], model.rating.weight[0] @ x + model.rating.bias[0] + 3)


def test_egcnn_gates_each_words_three_embeddings():
    model = tiny("egcnn")
    vectors = [torch.cat([e, model.topics[word]]) for e, (_, word) in zip(joint_embeddings(model), WORDS, strict=True)]
    gated = [vector * (model.gate.weight[0] @ vector + model.gate.bias).sigmoid() for vector in vectors]
    x = torch.cat([feature_map(convolution, gated).relu().max(0).values for convolution in model.convolutions])
    torch.testing.assert_close(classified(model)["logits"], model.helpfulness(x)[0])


def test_characters_are_encoded_once_for_each_distinct_word():
    model, seen = tiny(), []
    model.words.characters.register_forward_hook(lambda _, inputs, __: seen.append(len(inputs[0])))
    model.classify(torch.tensor([[THE, UN, DO, LID] * 50] * 7))
    assert seen == [3]


def test_mtnl_reads_the_rating_only_in_the_ablation_that_does_not_predict_it():
    def reads(model):
        return classified(model, [START + 1, THE])["logits"] != classified(model, [START + 5, THE])["logits"]

    assert not reads(tiny())
    assert not reads(tiny(predicts_rating=False))
    assert reads(tiny(predicts_rating=False, reads_rating=True))
    with pytest.raises(StrictDataclassError, match="may not read it"):
        MTNLConfig(reads_rating=True)


@pytest.mark.parametrize("predicts_rating", [True, False])
def test_the_joint_loss_is_equation_14(predicts_rating):
    model, ids = tiny(predicts_rating=predicts_rating), torch.tensor([[THE, LID], [A, STOP]])
    examples = type("Examples", (), {"recipe": None, "label": None})
    helpful, stars = torch.tensor([[1.0], [0.0]]), torch.tensor([[2.0], [0.0]])  # the second has no rating
    loss = Objective(model, examples)(TrainingBatch([ids], Targets(helpful, None, None, None, stars), None))
    outputs = model.classify(ids)
    y = outputs["logits"].sigmoid()
    l_y = -y[0].log() - (1 - y[1]).log()
    expected = 0.5 * l_y + 0.5 * (2 - outputs["rating"][0]) ** 2 if predicts_rating else l_y
    torch.testing.assert_close(loss, expected / 2)


def test_a_trained_mtnl_predicts_the_rating_and_scores_awkward_text(trained_mtnl):
    checkpoint = Checkpoint.load(trained_mtnl)
    reviews = checkpoint.words.reviews(["Awful! Do not buy. Never again.", "Love it! Great. Five stars from me."])
    low, high = checkpoint.model.classify(torch.tensor(reviews.padded([0, 1])))["rating"]
    assert low < 2.5 < 3.5 < high
    scorer, texts = Scorer.from_pretrained(trained_mtnl), ["", "😀", "[SEP]", "x" * 999, "a b " * 999]
    assert scorer.score(texts).tolist() == pytest.approx([scorer.score([text])[0] for text in texts], abs=1e-5)
