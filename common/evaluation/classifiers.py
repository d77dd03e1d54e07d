"""The plain classifiers that augmenters are judged with, at scikit-learn's default settings."""

from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

CLASSIFIERS: dict[str, Any] = {
    "svm_poly": SVC(kernel="poly"),
    "svm_rbf": SVC(kernel="rbf"),
    "tree": DecisionTreeClassifier(random_state=0),
    "naive_bayes": GaussianNB(),
    "forest": RandomForestClassifier(random_state=0),
    "logistic": LogisticRegression(max_iter=1000),
}
