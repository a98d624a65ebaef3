"""Three firms with little in common.

The matcher is tuned on the first two only. The third shows how well that carries over.
"""

from books import Style

from styles.british import British
from styles.german import German
from styles.spanish import Spanish

STYLES: dict[str, type[Style]] = {"german": German, "british": British, "spanish": Spanish}
