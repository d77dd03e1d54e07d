"""Release 0.1.0's default `RMDLClassifier`, on the draws that `encoders --export` wrote.

Run it with that release on the path. It takes the draws, and writes a score beside each.
"""

import pickle
import sys
from pathlib import Path

from rmdl_aug import RMDLClassifier

if __name__ == "__main__":
    for draw in map(Path, sys.argv[1:]):
        if not (result := draw.with_suffix(".txt")).exists():
            X, y, test, test_labels = pickle.loads(draw.read_bytes())
            score = RMDLClassifier(random_state=0).fit(X, y).score(test, test_labels)
            result.write_text(f"{score:.4f}")
        print(draw.stem, result.read_text(), flush=True)
