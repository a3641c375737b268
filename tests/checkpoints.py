"""Small checkpoints with random weights, in the layout that OPUS-MT is published in."""

import io
import json

import sentencepiece
import torch
import transformers
from support import DEMO_TEXT, SENTENCES

GERMAN = "Guten Morgen, wir übersetzen heute größere Sätze für Sie. Xaver zählt 0123456789 Zeilen."


def _train_pieces(path, text):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(text.split(". ")),
        model_writer=model,
        vocab_size=120,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    path.write_bytes(model.getvalue())
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [pieces.id_to_piece(token) for token in range(3, pieces.get_piece_size())]


def _write_vocabulary(path, pieces):
    entries = ["</s>", "<unk>", *sorted(set(pieces)), "<pad>"]  # not SentencePiece's order
    path.write_text(json.dumps({piece: token for token, piece in enumerate(entries)}))
    return len(entries)


def make_marian(folder, *, languages=("en", "de"), tags=(), separate=False, **config):
    folder.mkdir(exist_ok=True)
    english = " ".join([DEMO_TEXT, *SENTENCES, "XZ 0123456789:"])
    source = [*_train_pieces(folder / "source.spm", english), *tags]
    target = _train_pieces(folder / "target.spm", GERMAN)
    size = target_size = _write_vocabulary(folder / "vocab.json", source + target * (not separate))
    if separate:
        target_size = _write_vocabulary(folder / "target_vocab.json", target)
    labels = {"source_lang": languages[0], "target_lang": languages[1], "separate_vocabs": separate}
    (folder / "tokenizer_config.json").write_text(json.dumps(labels))
    torch.manual_seed(0)
    settings = {
        "vocab_size": size,
        "decoder_vocab_size": target_size,
        "share_encoder_decoder_embeddings": not separate,
        "d_model": 32,
        "scale_embedding": True,
        "activation_function": "swish",
        "init_std": 0.2,
        "eos_token_id": 0,
        "pad_token_id": min(size, target_size) - 1,
        "decoder_start_token_id": target_size - 1,
    }
    for stack, layers in (("encoder", 2), ("decoder", 3)):
        settings |= {
            f"{stack}_layers": layers,
            f"{stack}_attention_heads": 4,
            f"{stack}_ffn_dim": 64,
        }
    model = transformers.MarianMTModel(transformers.MarianConfig(**settings | config)).eval()
    with torch.no_grad():
        for name, tensor in model.state_dict().items():
            if "bias" in name or "norm" in name:  # fresh ones are all 0 or 1, which hides mix-ups
                tensor += 0.1 * torch.randn_like(tensor)
    model.save_pretrained(folder)
    return folder


def to_pickle(folder, dtype=torch.float32, **options):
    state = transformers.MarianMTModel.from_pretrained(folder).to(dtype).state_dict()
    torch.save(state, folder / "pytorch_model.bin", **options)
    (folder / "model.safetensors").unlink()
