"""The Gradio app of `r2hp demo` and of a Space."""

import gradio as gr

from ..common.pages import render_page
from ..scoring.scorer import Scorer
from .file_tab import FileTab
from .review_tab import add_review_tab
from .uploads import KEPT_SECONDS

_LARGEST_UPLOAD = "500mb"


def launch(scorer: Scorer, host: str | None = None, port: int | None = None) -> None:
    """Without a host, Gradio's own default: this machine only, or on a Space the address that it sets."""
    theme = gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"])  # no request for web fonts
    theme.set(block_info_text_color="*neutral_600", block_info_text_color_dark="*neutral_300")
    build_app(scorer).launch(
        server_name=host,
        server_port=port,
        share=False,
        ssr_mode=False,
        max_file_size=_LARGEST_UPLOAD,
        theme=theme,
        head=render_page("demo/style.html"),
        footer_links=[],
    )


def build_app(scorer: Scorer) -> gr.Blocks:
    with gr.Blocks(title="r2hp", analytics_enabled=False, delete_cache=(KEPT_SECONDS, KEPT_SECONDS)) as app:
        gr.Markdown("# r2hp: which reviews should shoppers read first?")
        with gr.Tab("One review"):
            add_review_tab(app, scorer)
        with gr.Tab("A file"):
            FileTab(scorer)
    return app
