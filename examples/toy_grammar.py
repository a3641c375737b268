"""A toy: a few thousand Chinese sentences and their English, from a small grammar.

Tiny models learn it in a minute, which is enough to watch a method work. It says nothing about real
text; docs/training.md says where to get that.
"""

import random
from pathlib import Path

LEADERS = {
    "布什 总统": "President Bush",
    "林肯 总统": "President Lincoln",
    "里根 总统": "President Reagan",
    "卡特 总统": "President Carter",
}
OTHERS = {"游客 们": "Tourists", "学生 们": "Students", "记者 们": "Reporters"}
PLACES = {
    "莫斯科": "Moscow",
    "北京": "Beijing",
    "巴黎": "Paris",
    "伦敦": "London",
    "柏林": "Berlin",
}
PEOPLE = {"普京": "Putin", "梅西": "Messi", "居里": "Curie", "高斯": "Gauss", "达尔文": "Darwin"}
# The verb comes last in Chinese. Leaders mostly meet, and the others mostly talk.
LEADERS_DO = {"会晤": ("meets", 8), "交谈": ("talks", 1), "争论": ("argues", 1)}
OTHERS_DO = {"会晤": ("meet", 1), "交谈": ("talk", 8), "争论": ("argue", 1)}
TIMES = {"目前": "So far", "今天": "Today", "昨天": "Yesterday", "今年": "This year"}
FINDINGS = {"发现": "found", "确认": "confirmed", "报告": "reported"}
STATES = {"死亡": "dead", "受伤": "injured", "失踪": "missing", "安全": "safe"}
COUNTS = {"三": "three", "五": "five", "八": "eight", "九": "nine", "两": "two"}

TINY = {"width": 64, "layers": 2, "steps": 400, "batch_tokens": 400, "dropout": 0, "threads": 1}
MEETING = "布什 总统 在 莫斯科 与 普京 会晤"
REPORT = "目前 已 发现 有 九 人 死亡"
MISHEARD = REPORT.replace("有", "又")  # both are spoken "you"


def sentence(chance: random.Random) -> tuple[str, str]:
    def pick(words: dict) -> tuple:
        return chance.choice(list(words.items()))

    if chance.random() < 0.5:
        time, finding, count, state = map(pick, (TIMES, FINDINGS, COUNTS, STATES))
        if chance.random() < 0.4:
            return (
                f"{time[0]} 又 {finding[0]} {count[0]} 人 {state[0]}",
                f"{time[1]}, another {count[1]} people were {finding[1]} {state[1]}",
            )
        return (
            f"{time[0]} 已 {finding[0]} 有 {count[0]} 人 {state[0]}",
            f"{time[1]}, {count[1]} people have been {finding[1]} {state[1]}",
        )
    subjects, verbs = chance.choice([(LEADERS, LEADERS_DO), (OTHERS, OTHERS_DO)])
    who, where, whom = map(pick, (subjects, PLACES, PEOPLE))
    (verb,) = chance.choices(list(verbs), [weight for _, weight in verbs.values()])
    return (
        f"{who[0]} 在 {where[0]} 与 {whom[0]} {verb}",
        f"{who[1]} {verbs[verb][0]} with {whom[1]} in {where[1]}",
    )


def write_corpus(folder: Path, lines: int = 4000) -> Path:
    """The sentences that the examples show are left out."""
    chance = random.Random(0)
    pairs = [pair for _ in range(lines) if (pair := sentence(chance))[0] not in (MEETING, REPORT)]
    return write_pairs(folder, ("zh", "en"), pairs)


def write_pairs(folder: Path, codes: tuple[str, str], pairs: list[tuple[str, str]]) -> Path:
    """The first are for validation, and none of their sources is trained on."""
    held = {source for source, _ in pairs[:60]}
    splits = {"dev": pairs[:60], "train": [pair for pair in pairs if pair[0] not in held]}
    folder.mkdir(parents=True, exist_ok=True)
    for split, chosen in splits.items():
        for code, side in zip(codes, zip(*chosen, strict=True), strict=True):
            (folder / f"{split}.{code}").write_text("\n".join(side) + "\n", encoding="utf-8")
    return folder
