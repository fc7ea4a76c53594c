"""Learns a sentencepiece vocabulary and wraps it as a stock Hugging Face tokenizer."""

import io
from collections.abc import Sequence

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


def learn_tokenizer(texts: Sequence[str], vocab_size: int) -> PreTrainedTokenizerFast:
    """A Unigram tokenizer of at most `vocab_size` pieces, the same for the same texts."""
    normalizer = normalizers.NFKC()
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
    reserved = [(_RESERVED[token_id], 0.0) for token_id in range(token_ids.FIRST_PIECE)]
    return _wrap(reserved + [piece for piece in learnt if piece[0] not in _RESERVED.values()], normalizer)


def _wrap(pieces: list[tuple[str, float]], normalizer: normalizers.Normalizer) -> PreTrainedTokenizerFast:
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=token_ids.UNKNOWN))
    tokenizer.normalizer = normalizer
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
