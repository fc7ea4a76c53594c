"""The model against the paper's equations, written out one review at a time."""

import pytest
import torch

from benchmarks.packed import PackedBiLSTM
from modeling_r2hp import R2HPConfig, R2HPForSequenceClassification
from modeling_r2hp.layers import BiLSTM
from modeling_r2hp.segments import Fields, tidy_reviews
from modeling_r2hp.signals import structure
from modeling_r2hp.token_ids import KEY_END, LINE_END, PAD, START

REVIEW = [20, 21, 22, 23, 24]
FIELDS = [([30], [40, 41, 42]), ([31, 32], [43]), ([33], [44, 45, 46, 47, 48])]


def tiny(**settings):
    torch.manual_seed(0)
    config = R2HPConfig(vocab_size=60, embedding_size=8, state_size=16, head_size=6, **settings)
    return R2HPForSequenceClassification(config).eval()


def core_inputs(review=REVIEW, fields=FIELDS):
    ids = torch.tensor([token for key, value in fields for token in (*key, KEY_END, *value, LINE_END)], dtype=int)
    return torch.tensor([review + [PAD] * 3]), ids, torch.zeros_like(ids), torch.tensor([0])


def logit(model, **inputs):
    return model.score(*core_inputs(**inputs))["logits"].item()


def contextual(model, encoder, ids):
    """A stock bidirectional LSTM's states, as a (2l, tokens) matrix."""
    return PackedBiLSTM(encoder).lstm(model.embeddings(torch.tensor([ids])))[0][0].T


def test_padded_lstm_equals_packed_in_values_and_gradients():
    torch.manual_seed(0)
    padded, embeddings, ids = BiLSTM(5, 8), torch.nn.Embedding(36, 5), torch.arange(36).view(4, 9)
    mask = torch.arange(9) < torch.tensor([3, 9, 1, 6])[:, None]
    ours, packed = (layer(embeddings, ids, mask).states[mask] for layer in (padded, PackedBiLSTM(padded)))
    torch.testing.assert_close(ours, packed)
    torch.testing.assert_close(
        *(torch.autograd.grad(states.square().sum(), embeddings.weight) for states in (ours, packed))
    )


def test_the_convolution_reads_a_token_with_its_two_neighbours():
    model = tiny(encoder="convolution")
    filters, (before, own, after) = model.review_encoder.filters, model.embeddings(torch.tensor([23, 24, PAD]))
    expected = (filters.weight @ torch.cat([before, own, after]) + filters.bias).tanh()
    torch.testing.assert_close(model.read(*core_inputs()).review.states[0, -1], expected)


def test_selector_is_equations_1_to_3():
    model = tiny()
    h_c = contextual(model, model.review_encoder, [START, *REVIEW])
    k = torch.stack([model.embeddings(torch.tensor(key)).mean(0) for key, _ in FIELDS], dim=1)
    b = (k.T @ model.selector.bilinear.weight.T @ h_c).relu()
    torch.testing.assert_close(model.select(model.read(*core_inputs()))[0].exp(), b.max(1).values.softmax(0))


@pytest.mark.parametrize("slot", range(len(FIELDS)))
def test_predictor_is_equations_4_to_8(slot):
    model = tiny()
    predictor = model.predictor
    h_c = contextual(model, model.review_encoder, [START, *REVIEW])
    h_v = contextual(model, model.value_encoder, FIELDS[slot][1])
    q = (predictor.match.weight @ h_v + predictor.match.bias[:, None]).relu().T @ h_c
    h = h_c + h_v @ q.softmax(0)
    expected = predictor.output(torch.nn.functional.gelu(predictor.hidden(torch.cat([h.mean(1), h.max(1).values]))))
    torch.testing.assert_close(model.predict(model.read(*core_inputs()), torch.tensor([[slot]])).logits[0], expected)


def test_longest_selector_takes_the_longest_value():
    model = tiny(selector="longest")
    reading = model.read(*core_inputs())
    assert model.select(reading).exp().tolist() == [[0, 0, 1]]


def test_random_selector_is_uniform_and_repeatable():
    model = tiny(selector="random")
    readings = [model.read(*core_inputs([token])) for token in range(20, 50)]
    torch.testing.assert_close(model.select(readings[0]).exp(), torch.full((1, 3), 1 / 3))
    choices = [[model.choose(reading, model.select(reading)).item() for reading in readings] for _ in range(2)]
    assert choices[0] == choices[1]
    assert set(choices[0]) == {0, 1, 2}


def test_only_the_none_selector_ignores_metadata():
    for selector in ("reinforce", "random", "longest", "none"):
        model = tiny(selector=selector, reads_structure=True)
        same = logit(model) == logit(model, fields=[([30], REVIEW)])
        assert same == (selector == "none")


def test_the_papers_model_never_reads_the_rating():
    for reads_rating in (False, True):
        model = tiny(reads_rating=reads_rating)
        same = logit(model, review=[START + 1, *REVIEW]) == logit(model, review=[START + 5, *REVIEW])
        assert same != reads_rating


def test_tidy_reviews_close_gaps_and_cap_length():
    ids = torch.tensor([[PAD, START, START + 4, LINE_END, 20, LINE_END, LINE_END, 21, LINE_END, 22], [PAD] * 10])
    assert tidy_reviews(ids, 4, True).tolist() == [[START + 4, 20, LINE_END, 21, PAD], [START, PAD, PAD, PAD, PAD]]


def test_fields_split_at_the_first_colon_and_between_products():
    ids = torch.tensor([30, KEY_END, 40, KEY_END, 41, LINE_END, LINE_END, 42, 31, KEY_END, 43])
    fields = Fields.split(ids, torch.tensor([0] * 8 + [2] * 3), products=torch.tensor(3), max_fields=9)
    assert fields.of_product.tolist() == [[1, 2], [0, 0], [3, 0]]
    assert fields.mask.tolist() == [[True, True], [True, False], [True, False]]
    assert fields.read(fields.key_spans, 9)[0].tolist() == [[PAD], [30], [PAD], [31]]
    assert fields.read(fields.value_spans, 9)[0].tolist() == [[0, 0, 0], [40, KEY_END, 41], [42, 0, 0], [43, 0, 0]]


def test_structure_counts_repeated_and_copied_tokens():
    model = tiny()
    reading = model.read(*core_inputs([20, 21, 22, 20, 21, 22, 44, 45, 46, 47, LINE_END, 50]))
    length, _, paragraphs, repeated, copied = structure(
        reading.ids, reading.fields, reading.product_index, model.config
    )[0]
    # Of 13 runs, 20-21-22 comes twice, and 44-45-46 and 45-46-47 are the product's.
    assert ((length + 4).exp(), paragraphs.exp(), repeated, copied) == pytest.approx((10, 2, 4 * 1 / 13, 4 * 2 / 13))
