import math

from explorer import Explainer, load
from explorer.words import duration


def test_all_entities_within_three_flips_on_tfc(reference_data, seed, best, report):
    model = load(reference_data / "networks" / "TFC_1W1A.onnx")
    pictures = load("mnist").entities.bits
    entity, explainer = pictures[seed % len(pictures)], Explainer(model)
    explainer.count(entity=entity, radius=1)
    seconds, found = best(lambda: explainer.count(entity=entity, radius=3))
    report(f"TFC_1W1A: {found.entities:,} entities within three flips in {duration(seconds)}")
    assert found.entities == sum(math.comb(784, k) for k in range(4))
    assert seconds < 2
