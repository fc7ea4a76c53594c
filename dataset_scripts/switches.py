"""Reads cells that say yes or no: a badge, a count of photos, a moderator's verdict."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from .cells.parsing import NotOfThisKind, is_blank, parse_column


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.replace("_", " ") for phrase in text.split())


YES = _phrases(
    "true t yes y on x ja j wahr oui vrai si sí sì sim verdadero verdadeiro vero waar tak prawda evet kyllä ano igen "
    "да истина так はい 是 有 真 예 네 نعم ✓ ✔ ✅"
)
NO = _phrases(
    "false f no n off nein falsch non faux não nao falso nee onwaar nej nie fałsz hayır ei ne nem "
    "нет ложь ні いいえ なし 否 无 無 假 아니오 아니요 لا ✗ ✘ ❌ [] {} ()"
)
_NEGATED = re.compile(
    r"(?:not?|non|nicht|keine?|pas|sans|sin|sem|não|niet|без|не|غير)[\s_-]|un(?:verif|confirm)|未|非|无"
)
_SHOWN = _phrases(
    "published publish approved approve accepted active live visible public shown displayed enabled online ok posted "
    "auto_approved autoapproved auto_published not_spam ham valid verified featured "
    "veröffentlicht freigegeben freigeschaltet genehmigt aktiv sichtbar publié publiée approuvé approuvée validé "
    "accepté actif publicado publicada aprobado aprobada activo aprovado aprovada ativo pubblicato pubblicata "
    "approvato approvata attivo gepubliceerd goedgekeurd opublikowana opublikowany zatwierdzona zatwierdzony "
    "yayında onaylandı опубликован опубликовано одобрен одобрено 公開 公開中 承認 承認済み 已发布 已通过 通过 显示 "
    "게시 공개 승인 정상 전시 正常 表示 onaylı disetujui ditampilkan tayang aktif منشور مقبول معتمد not_yet"
)
_KEPT_BACK = _phrases(
    "rejected reject spam pending hidden hide unpublished unapproved disapproved declined denied removed deleted trash "
    "trashed hold on_hold held draft archived blocked banned flagged suspended inactive disabled private offline "
    "invisible submitted awaiting_moderation awaiting_approval in_moderation in_review under_review pending_review "
    "pending_approval pending_moderation unmoderated withheld withdrawn quarantined filtered fake abusive "
    "abgelehnt ausstehend versteckt verborgen gesperrt gelöscht wartend inaktiv unveröffentlicht rejeté rejetée refusé "
    "refusée en_attente masqué masquée supprimé indésirable rechazado rechazada pendiente oculto oculta eliminado "
    "rejeitado rejeitada reprovado recusado pendente rifiutato rifiutata respinto in_attesa nascosto nascosta "
    "afgewezen afgekeurd in_afwachting odrzucona odrzucony oczekująca oczekuje ukryta reddedildi beklemede "
    "отклонен отклонён отклонено скрыт скрыто спам удален удалён на_модерации 非公開 却下 保留 承認待ち 未承認 "
    "已拒绝 拒绝 待审核 未通过 隐藏 已删除 비공개 거부 대기 숨김 블라인드 미승인 屏蔽 非表示 "
    "aguardando_aprovação em_análise en_revisión onay_bekliyor onaysız ditolak disembunyikan menunggu "
    "مرفوض مخفي معلق moderation"
)


def true_or_positive(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Which text cells say yes, count above zero, or hold something, such as a list of photos or a link."""
    return cells_that(cells, _is_true_or_positive)


def cells_that(cells: pa.Array | pa.ChunkedArray, holds: Callable[[str], bool]) -> np.ndarray:
    """Blank cells, and those that `holds` cannot read, do not."""
    values, codes, _ = parse_column(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, holds)
    return np.array(list(map(bool, values)), bool)[codes]


def parse_switch(cell: str) -> bool:
    phrase = _phrase(cell)
    if phrase in YES or re.fullmatch(r"1(?:[.,]0+)?", phrase):
        return True
    if phrase in NO or re.fullmatch(r"0(?:[.,]0+)?", phrase):
        return False
    raise NotOfThisKind(f"{cell[:40]!r} is neither yes nor no")


def parse_withheld(cell: str, yes_withholds: bool | None) -> bool:
    """A verdict in words speaks for itself. What yes means depends on the column's name, which may not say."""
    phrase = _phrase(cell)
    if phrase in _SHOWN or phrase in _KEPT_BACK:
        return phrase in _KEPT_BACK
    if _NEGATED.match(phrase) and _NEGATED.sub("", phrase, 1) in _SHOWN:
        return True
    if yes_withholds is None:
        raise NotOfThisKind(f"{cell[:40]!r} is no verdict, such as published or rejected")
    return parse_switch(cell) == yes_withholds


def is_withheld(cell: str, yes_withholds: bool | None) -> bool:
    """Where yes is what shows a review, any verdict that is not known keeps it back."""
    try:
        return parse_withheld(cell, yes_withholds)
    except NotOfThisKind:
        return yes_withholds is False


def _is_true_or_positive(cell: str) -> bool:
    if re.fullmatch(r"[+-]?[\d.,]+", cell):
        return not cell.startswith("-") and bool(cell.strip("+0.,"))
    phrase = _phrase(cell)
    return not (phrase in NO or is_blank(cell.strip("[]{}()'\" ,")) or _NEGATED.match(phrase))


def _phrase(cell: str) -> str:
    return " ".join(re.split(r"[\s_-]+", cell.lower().replace("\ufe0f", "")))
