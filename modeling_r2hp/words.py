"""Whole words and their characters, recovered from sentencepiece tokens."""

import string
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from .configuration import WordConfig
from .layers import Encoded, NarrowConvolution, compact
from .token_ids import FIRST_PIECE, KEY_END, LINE_END, PAD, UNKNOWN, WORD_START

ALPHABET = string.printable
_FIRST_CHARACTER = 2  # the id of the alphabet's first; 0 is padding, and 1 is any character outside it
_PIECE_CHARACTERS = 16  # sentencepiece's own limit
_WORD_PIECES = 4  # as many as one 64-bit number holds


class Words(NamedTuple):
    distinct: Tensor  # (U, pieces): each word of the batch once
    numbers: Tensor  # (B, W): which of them stands at each place
    mask: Tensor  # (B, W); a review without words has one empty word

    @property
    def ids(self) -> Tensor:
        """(U,). The vocabulary's words are those of one piece, and the rest are unknown."""
        return self.distinct[:, 0].masked_fill(self.distinct[:, 1] != PAD, UNKNOWN)

    def spread(self, vectors: Tensor) -> Encoded:
        """One vector for each distinct word (U, E), put wherever the word stands."""
        return Encoded(embedding(self.numbers, vectors) * self.mask[..., None], self.mask)


class WordReader(nn.Module):
    """Equations 1 to 6 of the MTNL paper: each distinct word's embedding beside its characters' encoding."""

    spellings: Tensor
    joins: Tensor

    def __init__(self, config: WordConfig) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("spellings", torch.zeros(config.vocab_size, _PIECE_CHARACTERS, dtype=torch.uint8))
        self.register_buffer("joins", torch.zeros(config.vocab_size, 2, dtype=torch.bool))  # to its left, its right
        windows = config.character_windows if config.reads_characters else []
        self.characters = nn.Embedding(_FIRST_CHARACTER + len(ALPHABET), config.character_size)
        self.convolutions = nn.ModuleList(
            NarrowConvolution(config.character_size, config.character_filters, window) for window in windows
        )
        self.size = config.embedding_size * config.reads_words + config.character_filters * len(windows)

    def learn_spellings(self, pieces: list[str]) -> None:
        """Record how the tokenizer's pieces are spelt. Letters and digits join into words; punctuation stands alone."""
        for number, piece in [(KEY_END, ":"), *enumerate(pieces[FIRST_PIECE:], FIRST_PIECE)]:
            characters = piece.lstrip(WORD_START)[:_PIECE_CHARACTERS]
            spelling = [_FIRST_CHARACTER + ALPHABET.find(character) for character in characters]
            self.spellings[number, : len(spelling)] = torch.tensor(spelling)
            self.joins[number] = torch.tensor([piece[0].isalnum(), piece[-1].isalnum()])

    def split(self, ids: Tensor) -> Words:
        """The words of tidy reviews. Each has its first four pieces."""
        present = ((self.spellings[:, 0][ids] > 0) | (ids == UNKNOWN)) & (ids != LINE_END)
        continues = self.joins[:, 0][ids] & self.joins[:, 1][pad(ids[:, :-1], (1, 0))]
        starts = present & ~continues
        word = starts.long().cumsum(1) * present  # from 1
        token = torch.arange(ids.size(1), device=ids.device).expand_as(ids)
        place = token - compact(token, starts, self.config.max_review_tokens).gather(1, word)
        # A word's pieces are the digits of one number, in base `vocab_size`.
        powers = torch.tensor([self.config.vocab_size**n for n in range(_WORD_PIECES)] + [0], device=ids.device)
        numbers = torch.zeros_like(ids).scatter_add(1, word, ids * powers[place.clamp(max=_WORD_PIECES)])
        numbers = numbers[:, 1 : word.max().clamp(min=1) + 1]
        distinct, index = numbers.flatten().unique(return_inverse=True)
        mask = torch.arange(numbers.size(1), device=ids.device) < word.amax(1, keepdim=True).clamp(min=1)
        pieces = distinct[:, None].div(powers[:-1], rounding_mode="floor") % self.config.vocab_size
        return Words(pieces, index.view_as(numbers), mask)

    def forward(self, words: Words, embeddings: nn.Embedding) -> Tensor:
        """(U, size)"""
        parts = [embeddings(words.ids)] if self.config.reads_words else []
        if self.convolutions:
            spelt = self.spellings[words.distinct].flatten(1).long()
            spelt = compact(spelt, spelt > 0, self.config.max_word_characters)[:, 1:]
            characters = Encoded(self.characters(spelt) * (spelt > 0)[..., None], spelt > 0)
            parts += [
                convolution(characters).max_pool().tanh() for convolution in self.convolutions
            ]  # tanh keeps order
        return torch.cat(parts, dim=-1)
