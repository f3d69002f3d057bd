"""Write messages.csv from templates: python -m softmax_lab.examples.generate_messages

The queues share much of their wording, some messages raise two matters, and some words are mistyped, so that a model
has something to learn and something to get wrong.
"""

import csv
import re
from pathlib import Path

import numpy as np

COUNT = 1200
TWO_MATTERS = 0.16  # of the messages also raise another queue's matter, and either may come first
MISTYPED = 0.06  # of the longer words lose a letter

# In a template, {a|b} is a choice, and ITEM is any of the items.
ITEMS = "kettle|jacket|lamp|headphones|rucksack|blender|desk|boots|monitor|tent|watch|chair|order|parcel"
OPENINGS = "{||||Hi, |Hello, |Good morning. |Sorry to bother you. |Quick question: |This is my second message. }"
CLOSINGS = (
    "{||||| Thanks.| Please help.| Can you look into it?| It is urgent!| Thank you in advance.| What should I do?}"
)
QUEUES = {
    "delivery": (
        "My ITEM {still hasn't arrived|never turned up|is {two|five|ten} days late|went to the wrong address}.",
        "{Where is|When will I get|Any news on} the ITEM that I {ordered|paid for} {last week|on Monday|a month ago}?",
        "The {tracking page|courier|app} says {delivered|in transit|at the depot}, but {I have nothing|nobody came}.",
        "Can you {send|ship|deliver} the ITEM to {my office|a locker|a neighbour} {instead|tomorrow|on Saturday}?",
        "I {missed the driver|was out when the van came}, and {there is no card|need another day}.",
    ),
    "billing": (
        "I was {charged|billed} {twice|too much|the full price} for the ITEM.",
        "My {card|payment|bank transfer} {was declined|didn't go through|is still pending} {at checkout|again|today}.",
        "{Can you send|I need|Where do I find} {an invoice|a receipt|the VAT number} for {my last order|the ITEM}?",
        "The {discount code|voucher|gift card} {was ignored|doesn't work|has expired} and I paid {more|postage}.",
        "There is a {fee|charge|payment} on my {statement|account} that I don't {recognise|understand}.",
    ),
    "returns": (
        "{How do I|Can I|I would like to} {return|send back|exchange} the ITEM?",
        "The ITEM {is the wrong size|is not the colour I wanted|was a gift, and I have one|doesn't suit me}.",
        "I {sent|posted} the ITEM back {last week|in May}, and {the refund|my money} {hasn't arrived|is pending}.",
        "{Can you send|I need|Where do I find} a {return label|collection date|refund form}?",
        "I have changed my mind and want {my money back|a refund|to swap it for another}.",
    ),
    "faults": (
        "The ITEM {arrived broken|cracked|stopped working|fell apart} {yesterday|after a week|on the first day}.",
        "{A part|The cable|One screw|The lid} {is missing|was not in the box|has snapped}.",
        "My ITEM {makes a strange noise|smells of burning|leaks|doesn't work} {when I use it|since Monday|again}.",
        "Is {a repair|a replacement|this damage} covered by the {warranty|guarantee}?",
        "The box was {crushed|soaked|open} when it was delivered, and the ITEM is {scratched|dented|torn}.",
    ),
    "account": (
        "I {can't|am not able to} {log in|sign in|get into my account} {on the app|since Monday|any more}.",
        "The {reset link|security code|confirmation email} {never arrived|has expired|doesn't work}.",
        "{How do I|Can I|I would like to} {change|update|delete} my {password|email address|profile|saved card}?",
        "Please {stop sending me newsletters|close my account|erase my details}.",
        "{Someone else|A stranger} has {used|got into} my account, and there is an order that I don't recognise.",
    ),
    "products": (
        "{Does|Will} the ITEM come in {another colour|a larger size|black|a set of two}?",
        "When will the ITEM be {back in stock|available again|on sale}?",
        "{What is|Can you tell me} the {weight|material|height|price} of the ITEM{| before I order}?",
        "Is the ITEM {waterproof|safe for children|easy to clean|covered by a guarantee}?",
        "Which ITEM {would you recommend|is best} for {travel|a small flat|a gift}?",
    ),
}


def generate(seed: int = 0) -> list[tuple[str, str]]:
    """Return different messages, each with its queue."""
    random, messages = np.random.default_rng(seed), dict[str, str]()

    def filled(template: str) -> str:
        text = template.replace("ITEM", f"{{{ITEMS}}}")
        while "{" in text:  # innermost choices first
            text = re.sub(r"\{([^{}]*)\}", lambda choice: str(random.choice(choice[1].split("|"))), text)
        return text

    def mistyped(word: re.Match[str]) -> str:
        lost = random.integers(1, len(word[0]))
        return word[0][:lost] + word[0][lost + 1 :] if random.random() < MISTYPED else word[0]

    while len(messages) < COUNT:
        queue, other = map(str, random.choice(list(QUEUES), 2, replace=False))
        matters = [queue, other] if random.random() < TWO_MATTERS else [queue]
        body = " ".join(str(random.choice(QUEUES[matter])) for matter in random.permutation(matters))
        messages.setdefault(re.sub(r"[a-z]{5,}", mistyped, filled(OPENINGS + body + CLOSINGS)), queue)
    return list(messages.items())


if __name__ == "__main__":
    with Path(__file__).with_name("messages.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("message", "queue"), *generate()])
