"""What a run read, what that costs, and the budget."""

from decimal import Decimal

from msgspec import Struct

from dd_agents.config.deal import Pricing
from dd_agents.errors import ReadError
from dd_agents.model import Document


class Usage(Struct):
    """The work of one run. Documents that failed, or were already in the store, are free."""

    documents: int = 0
    text_pages: int = 0
    ocr_pages: int = 0
    seconds: float = 0.0  # in the workers, failed documents included
    cost: Decimal | None = None  # None without rates


def price(rates: Pricing, documents: int, text_pages: int, ocr_pages: int) -> Decimal:
    return documents * rates.per_document + text_pages * rates.per_text_page + ocr_pages * rates.per_ocr_page


class Meter:
    def __init__(self, rates: Pricing | None) -> None:
        self._rates = rates
        self._budget = rates.budget if rates else None
        self._ran_out = False
        self.usage = Usage(cost=Decimal(0) if rates else None)

    @property
    def has_budget(self) -> bool:
        return self._budget is not None

    def admit(self, text_pages: int = 0, ocr_pages: int = 0) -> None:
        """Refuse a document that the budget cannot cover, and every one after it."""
        if self._rates and self._budget is not None:
            cost = (self.usage.cost or 0) + price(self._rates, 1, text_pages, ocr_pages)
            self._ran_out = self._ran_out or cost > self._budget
            if self._ran_out:
                raise ReadError(f"the budget of {self._budget} ran out before this file", "over_budget")

    def record(self, document: Document, seconds: float) -> None:
        usage = self.usage
        usage.seconds += seconds
        if document.status != "failed":
            usage.documents += 1
            usage.text_pages += document.text_pages
            usage.ocr_pages += document.ocr_pages
        if self._rates:
            usage.cost = price(self._rates, usage.documents, usage.text_pages, usage.ocr_pages)
