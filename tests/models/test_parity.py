"""In float32, token ids and both runtimes' logits match transformers."""

import shutil

import numpy as np
import pytest
import torch
import transformers
from checkpoints import make_marian, to_pickle
from support import SENTENCES, T5, WHISPER

from earspan.languages import LANGUAGES
from earspan.models import hub, store
from earspan.models.tags import recognition_tag, translation_tag

ENGLISH, GERMAN = LANGUAGES["en"], LANGUAGES["de"]


def assert_same_logits(model, source, reference, inputs, target, tolerance=2e-3):
    with torch.no_grad():
        expected = reference(**inputs, decoder_input_ids=torch.tensor([target])).logits[0].numpy()
    twin = store.load(model.description.name, 1, "float32", device="torch-cpu")
    everything = range(expected.shape[1])
    steps = [target[:1], target[1:4], *([token] for token in target[4:7]), target[7:]]
    for rows in (model.encode([source]), twin.encode([source])):
        actual = np.concatenate([rows.step([tokens], named=everything).named for tokens in steps])
        # Ours are log-probabilities: the logits less a constant for each position.
        difference = actual - expected
        assert np.abs(difference - difference.mean(axis=1, keepdims=True)).max() < tolerance


def assert_same_text_model(name, text, prompt, target=GERMAN, weights=None):
    model = store.load(name, threads=1, precision="float32")
    description = model.description
    family = transformers.MarianTokenizer if description.family == "marian" else None
    tokenizer = (family or transformers.AutoTokenizer).from_pretrained(name)
    inputs = tokenizer(prompt + text, return_tensors="pt")
    tag = translation_tag(description, ENGLISH, target)
    source = [*tag, *model.tokenizer.encode(text), description.end_token]
    assert source == inputs.input_ids[0].tolist()
    output = model.tokenizer.encode_target("Guten Morgen, wir übersetzen heute Sätze für Sie.")
    reference = transformers.AutoModelForSeq2SeqLM.from_pretrained(weights or name).eval()
    assert_same_logits(model, source, reference, inputs, [description.start_token, *output * 12])


def test_t5():
    assert_same_text_model(T5, " ".join(SENTENCES * 3), "translate English to German: ")


def test_gated_untied_t5_with_only_a_json_tokenizer(tmp_path):
    config = transformers.T5Config(
        d_model=32, d_kv=16, num_heads=3, d_ff=48, num_layers=2, num_decoder_layers=3,
        feed_forward_proj="gated-gelu", tie_word_embeddings=False, decoder_start_token_id=0,
    )  # fmt: skip
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path)
    shutil.copy(hub.download(T5) / "tokenizer.json", tmp_path)
    assert_same_text_model(tmp_path, SENTENCES[2], "translate English to German: ")


@pytest.mark.parametrize("options", [{}, {"separate": True}, {"activation_function": "relu"}])
def test_marian(tmp_path, options):
    assert_same_text_model(make_marian(tmp_path, **options), SENTENCES[0] + " Ω", "")


@pytest.mark.parametrize(("code", "tag"), [("de", "deu"), ("zh", "cmn_Hans"), ("fr", "fr")])
def test_marian_puts_the_target_tag_first(tmp_path, code, tag):
    tags = [">>deu<<", ">>fr<<", ">>cmn_Hans<<", ">>cmn_Hant<<"]
    folder = make_marian(tmp_path, languages=("en", "mul"), tags=tags)
    assert_same_text_model(folder, SENTENCES[0], f">>{tag}<< ", LANGUAGES[code])


@pytest.mark.parametrize("zipped", [True, False])
def test_pytorch_model_bin(tmp_path, zipped):
    original, folder = make_marian(tmp_path / "original"), tmp_path / "pickled"
    to_pickle(shutil.copytree(original, folder), _use_new_zipfile_serialization=zipped)
    # PyTorch no longer reads the older format safely, so the reference has the original.
    assert_same_text_model(folder, SENTENCES[0], "", weights=original)


def test_whisper(talk):
    model = store.load("openai/whisper-tiny", threads=1, precision="float32")
    processor = transformers.WhisperProcessor.from_pretrained("openai/whisper-tiny")
    processor.tokenizer.set_prefix_tokens("en", "transcribe", predict_timestamps=False)
    text = " Good morning, and welcome to 東京."
    target = [*recognition_tag(model.description, ENGLISH), *model.tokenizer.encode_target(text)]
    assert target == processor.tokenizer.encode(text)[:-1]
    assert b"".join(map(model.tokenizer.piece, target[4:])).decode() == text
    window = np.pad(talk[:80_000], (0, 400_000))
    inputs = processor.feature_extractor(window, sampling_rate=16_000, return_tensors="pt")
    reference = transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    assert_same_logits(model, window, reference.eval(), inputs, target, tolerance=0.02)


def test_whisper_reads_its_mel_bins_from_the_checkpoint(tmp_path, talk):
    sizes = {
        f"{stack}_{size}": 2
        for stack in ("encoder", "decoder")
        for size in ("layers", "attention_heads")
    }
    config = transformers.WhisperConfig(
        num_mel_bins=128, d_model=32, encoder_ffn_dim=32, decoder_ffn_dim=32, init_std=0.2, **sizes
    )
    torch.manual_seed(0)
    reference = transformers.WhisperForConditionalGeneration(config).eval()
    reference.save_pretrained(tmp_path)
    shutil.copy(hub.download(WHISPER) / "tokenizer.json", tmp_path)
    model = store.load(tmp_path, threads=1, precision="float32")
    window = np.pad(talk[:80_000], (0, 400_000))
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    inputs = extractor(window, sampling_rate=16_000, return_tensors="pt")
    assert_same_logits(model, window, reference, inputs, list(range(100, 110)))
    assert model.description.alignment_heads == []
