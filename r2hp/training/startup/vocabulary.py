"""A vocabulary of sentencepiece pieces, learnt or borrowed, and the stock Hugging Face tokenizer that reads with it."""

import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import sentencepiece
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from modeling_r2hp import token_ids

from ...inputs.rendering import KEY_END, LINE_END, RATING_MARKERS

_PAD, _UNKNOWN, _START = "[PAD]", "[UNK]", "[CLS]"
_RESERVED = {
    token_ids.PAD: _PAD,
    token_ids.UNKNOWN: _UNKNOWN,
    token_ids.LINE_END: LINE_END,
    token_ids.KEY_END: KEY_END,
    token_ids.START: _START,
    **dict(enumerate(RATING_MARKERS, token_ids.START + 1)),
}
_SAMPLE_CHARACTERS = 1_000
_CHARACTER_PREFERENCE = 20  # without a single character, every word that has it is unknown
# So that a text in capitals has the pieces of the same text in lower case.
_CASE_FOLDS = {"ß": "ss", "ς": "\u03c3", "i\u0307": "i", "\u0131": "i"}
# The tokenizer splits at these, and `WordTokenizer` splits punctuation from the end of a word.
_UNUSABLE = re.compile(r"\s|:|.\[|\[.|[^\W\d][.,!?)]")
_WORD = re.compile(r"\b[a-z\u00e0-\u024f\u0430-\u045f]{3,15}\b")  # in Latin or Cyrillic letters
_FEWEST_USES = 4
Pieces = list[tuple[str, float]]  # each with the log of its probability, and the reserved ones first


def learn_pieces(texts: Sequence[str], vocab_size: int, fold_case: bool) -> Pieces:
    """At most `vocab_size` pieces, the same for the same texts."""
    normalizer = _normalizer(fold_case)
    lines = (" ".join(normalizer.normalize_str(text[:_SAMPLE_CHARACTERS]).split()) for text in texts)
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines,
        model_writer=trained,
        vocab_size=vocab_size - len(_RESERVED),
        hard_vocab_limit=False,
        normalization_rule_name="identity",
        user_defined_symbols=[*RATING_MARKERS, KEY_END, "["],
        bos_id=-1,
        eos_id=-1,
        num_threads=2,  # the pieces depend on this number, so it must not follow the machine
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue())
    learnt = [(model.id_to_piece(piece), model.get_score(piece)) for piece in range(1, len(model))]
    return _after_reserved(learnt)


def fold_pieces(pieces: Pieces) -> tuple[Pieces, list[int]]:
    """Another tokenizer's pieces in lower case, and where each of them first stood in it."""
    normalizer = _normalizer(fold_case=True)
    merged: dict[str, tuple[int, float]] = {}
    for place, (piece, score) in enumerate(pieces):
        if score and not _UNUSABLE.search(folded := normalizer.normalize_str(piece)):  # its own reserved ones score 0
            first, total = merged.get(folded, (place, -np.inf))
            merged[folded] = first, float(np.logaddexp(total, score))
    folded_pieces = _after_reserved([(piece, score) for piece, (_, score) in merged.items()])
    return folded_pieces, [merged[piece][0] if piece in merged else 0 for piece, _ in folded_pieces]


def missing_words(pieces: Pieces, texts: Iterable[str], count: int) -> Pieces:
    """The commonest words that would be cut into pieces. The vectors of "ke" and "ttle" say nothing of a kettle."""
    counts: Counter[str] = Counter()
    normalizer, known = _normalizer(fold_case=True), {piece for piece, _ in pieces}
    for text in texts:
        counts.update(set(_WORD.findall(text[:_SAMPLE_CHARACTERS].lower())))
    total = counts.total()
    words = ((token_ids.WORD_START + word, times) for word, times in counts.most_common() if times >= _FEWEST_USES)
    fresh = (each for each in words if each[0] not in known and normalizer.normalize_str(each[0]) == each[0])
    return [(word, round(math.log(times / total / 2), 4)) for word, times in islice(fresh, count)]


def likeliest_pieces(pieces: Pieces, texts: Sequence[str], vocab_size: int, other_text_share: float) -> np.ndarray:
    """The places of the pieces to keep, commonest first, for a mix of these texts and the vocabulary's own."""
    backend = make_tokenizer(pieces, fold_case=True).backend_tokenizer
    encodings = backend.encode_batch_fast([text[:_SAMPLE_CHARACTERS] for text in texts], add_special_tokens=False)
    counts = np.bincount(np.concatenate([each.ids for each in encodings]).astype(int), minlength=len(pieces))
    chances = (1 - other_text_share) * counts / counts.sum() + other_text_share * np.exp([s for _, s in pieces])
    chances[: token_ids.FIRST_PIECE] = np.inf
    preferences = np.array([_CHARACTER_PREFERENCE if len(piece) == 1 else 1 for piece, _ in pieces])
    kept = np.sort(np.argsort(-chances * preferences, kind="stable")[:vocab_size])
    return kept[np.argsort(-chances[kept], kind="stable")]


def pieces_of(tokenizer: Any) -> Pieces | None:
    """None unless it is a sentencepiece vocabulary."""
    model = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    return [(piece, score) for piece, score in model["vocab"]] if model["type"] == "Unigram" else None


def make_tokenizer(pieces: Pieces, fold_case: bool) -> PreTrainedTokenizerFast:
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=token_ids.UNKNOWN))
    tokenizer.normalizer = _normalizer(fold_case)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.WhitespaceSplit(),
            pre_tokenizers.Metaspace(),
            # A colon must be a token to end a key. Splitting at "[" keeps a typed "[PAD]" as text.
            pre_tokenizers.Split(Regex(r"[:\[]"), "isolated"),
        ]
    )
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{_START} $A", pair=f"{_START} $A $B:1", special_tokens=[(_START, token_ids.START)]
    )
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in (LINE_END, *RATING_MARKERS)])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        pad_token=_PAD,
        unk_token=_UNKNOWN,
        cls_token=_START,
        split_special_tokens=True,
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
    )


def _after_reserved(pieces: Pieces) -> Pieces:
    reserved = [(_RESERVED[token_id], 0.0) for token_id in range(token_ids.FIRST_PIECE)]
    return reserved + [(piece, round(score, 4)) for piece, score in pieces if piece not in _RESERVED.values()]


def _normalizer(fold_case: bool) -> normalizers.Normalizer:
    folds = [normalizers.Lowercase(), *map(normalizers.Replace, _CASE_FOLDS, _CASE_FOLDS.values())]
    return normalizers.Sequence([normalizers.NFKC(), *folds]) if fold_case else normalizers.NFKC()
