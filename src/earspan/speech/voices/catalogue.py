"""Piper's voices on the hub."""

import re
from pathlib import Path

from earspan.errors import ModelError

_HUB_NAME = "rhasspy/piper-voices"
_VOICE_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
# Of medium quality, which is quick enough beside the other models.
_DEFAULTS = """
af_ZA-google ar_JO-kareem bg_BG-dimitar bn_BD-google ca_ES-upc_ona cs_CZ-jirka cy_GB-bu_tts
da_DK-talesyntese de_DE-thorsten el_GR-rapunzelina en_US-ljspeech es_ES-davefx et_EE-news
eu_ES-maider fa_IR-amir fi_FI-harri fr_FR-siwis gu_IN-google he_IL-saspeech hi_IN-pratham hu_HU-anna
hy_AM-gor id_ID-news_tts is_IS-bui it_IT-paola ka_GE-natia kn_IN-google ko_KR-kss lb_LU-marylux
lv_LV-aivars ml_IN-meera mr_IN-google ne_NP-chitwan nl_NL-pim no_NO-talesyntese pl_PL-gosia
pt_BR-faber ro_RO-mihai ru_RU-dmitri si_LK-google sk_SK-lili sl_SI-artur sq_AL-edon sv_SE-nst
sw_CD-lanfrica ta_IN-google te_IN-maya tr_TR-dfki uk_UA-ukrainian_tts ur_PK-fasih vi_VN-vais1000
zh_CN-huayan
"""
DEFAULT_VOICES = {name[:2]: f"{name}-medium" for name in _DEFAULTS.split()}
DEFAULT_VOICES["zh-Hant"] = DEFAULT_VOICES["zh"]


def voice_files(name: str | Path) -> tuple[Path, Path]:
    """The network and its settings."""
    if (path := Path(name).expanduser()).is_file():
        return path, Path(f"{path}.json")
    if not (parts := _VOICE_NAME.fullmatch(str(name))):
        raise ModelError(
            f"{name} is no voice; give one such as en_US-john-medium, a Piper .onnx file, or espeak"
        )
    from earspan.models.hub import download_file

    locale, language, speaker, quality = parts.groups()
    file = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
    return download_file(_HUB_NAME, file), download_file(_HUB_NAME, f"{file}.json")
