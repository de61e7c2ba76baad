"""Write reference.json: what transformers makes of a few texts, for loom's own models to match.

Needs torch and transformers. Run it after a change to the models in src/pinned.rs.
"""

import json
import re
from pathlib import Path

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

HERE = Path(__file__).resolve().parent
PINNED = HERE.parent / "src" / "pinned.rs"
EMBEDDING = "sentence-transformers/all-MiniLM-L6-v2"
# Where sentence-transformers cuts text for that model.
CUT = 256

# Long enough to reach DeBERTa's logarithmic buckets of distance.
LONG = " ".join(f"Worker {n} writes its own log once a day." for n in range(15))
SENTENCES = [
    "Ship it.",
    "",
    "The billing service retries a failed payment at most three times.",
    "Die Größe der Warteschlange bleibt unter 5 µs; 日志保留三十天 🚀.",
    f"{LONG} {LONG}",
]
PAIRS = [
    ("Ship it.", "Do not ship it."),
    ("Logs are kept for thirty days.", "We retain logs for a month."),
    ("Backups run at night.", "Backups are encrypted and run late."),
    ("The café’s naïve cache holds ½ GB 🚀.", "日志保留三十天, and the ﬁle is größer."),
    (f"{LONG} Logs are public.", f"{LONG} Most logs are shared."),
]


def embed(name: str, revision: str) -> list[list[float]]:
    """Pool by the mean and scale to unit length, as sentence-transformers does."""
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    vectors = []
    for sentence in SENTENCES:
        tokens = tokenizer(
            sentence, truncation=True, max_length=CUT, return_tensors="pt"
        )
        mean = model(**tokens).last_hidden_state[0].mean(0)
        vectors.append([round(number, 6) for number in (mean / mean.norm()).tolist()])
    return vectors


def infer(name: str, revision: str) -> list[dict[str, float]]:
    """Give each pair's probabilities, by label."""
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModelForSequenceClassification.from_pretrained(
        name, revision=revision, dtype=torch.float32
    )
    labels = model.config.id2label
    answers = []
    for premise, hypothesis in PAIRS:
        logits = model(**tokenizer(premise, hypothesis, return_tensors="pt")).logits[0]
        chances = enumerate(logits.softmax(0).tolist())
        answers.append({labels[n].lower(): round(chance, 7) for n, chance in chances})
    return answers


def main() -> None:
    """Run every pinned model."""
    source = PINNED.read_text(encoding="utf-8")
    pinned = dict(re.findall(r'name: "(\S+)",\s+revision: "(\w+)"', source))
    with torch.no_grad():
        reference = {
            "sentences": SENTENCES,
            "pairs": PAIRS,
            "embeddings": embed(EMBEDDING, pinned.pop(EMBEDDING)),
            "inferences": {
                name: infer(name, revision) for name, revision in pinned.items()
            },
        }
    text = json.dumps(reference, ensure_ascii=False)
    (HERE / "reference.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
