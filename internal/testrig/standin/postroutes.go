package standin

// postRoutes serve issues, comments, labels and reviews.
func postRoutes() []route {
	return []route{
		newRoute("GET ~/pulls/{pull_number}/reviews", onItem((*Server).listReviews)),
		newRoute("POST ~/pulls/{pull_number}/reviews", onItem((*Server).createReview)),
		newRoute("GET ~/pulls/{pull_number}/comments", onItem((*Server).listReviewComments)),
		newRoute("GET ~/pulls/{pull_number}/reviews/{review_id}/comments", onItem((*Server).listReviewComments)),
		newRoute("GET ~/issues", (*Server).listIssues),
		newRoute("POST ~/issues", (*Server).createIssue),
		newRoute("GET ~/issues/comments/{comment_id}", onComment((*Server).getComment)),
		newRoute("PATCH ~/issues/comments/{comment_id}", onComment((*Server).editComment)),
		newRoute("DELETE ~/issues/comments/{comment_id}", onComment((*Server).deleteComment)),
		newRoute("GET ~/issues/{issue_number}", onItem((*Server).getIssue)),
		newRoute("PATCH ~/issues/{issue_number}", onItem((*Server).editIssue)),
		newRoute("POST ~/issues/{issue_number}/labels", onItem((*Server).addLabels)),
		newRoute("POST ~/issues/{issue_number}/assignees", onItem((*Server).addAssignees)),
		newRoute("GET ~/issues/{issue_number}/comments", onItem((*Server).listComments)),
		newRoute("POST ~/issues/{issue_number}/comments", onItem((*Server).createComment)),
		newRoute("GET ~/milestones", (*Server).listMilestones),
	}
}
