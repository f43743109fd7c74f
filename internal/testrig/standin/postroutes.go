package standin

// postRoutes serve issues, comments, labels, reviews and GraphQL.
func postRoutes() []route {
	return []route{
		newRoute("POST /graphql", (*Server).serveGraphQL),
		newRoute("GET ~/pulls/{pull_number}/reviews", onItem((*Server).listReviews)),
		newRoute("POST ~/pulls/{pull_number}/reviews", onItem((*Server).createReview)),
		newRoute("GET ~/pulls/{pull_number}/comments", onItem((*Server).listReviewComments)),
		newRoute("GET ~/pulls/{pull_number}/reviews/{review_id}/comments", onItem((*Server).listReviewComments)),
		newRoute("DELETE ~/pulls/{pull_number}/reviews/{review_id}", onReview((*Server).deleteReview)),
		newRoute("PUT ~/pulls/{pull_number}/reviews/{review_id}/dismissals", onReview((*Server).dismissReview)),
		newRoute("POST ~/pulls/{pull_number}/comments/{comment_id}/replies", onItem((*Server).createReply)),
		newRoute("GET ~/labels", (*Server).listLabels),
		newRoute("POST ~/labels", (*Server).createLabel),
		newRoute("DELETE ~/labels/{name}", (*Server).deleteLabel),
		newRoute("GET ~/issues/{issue_number}/labels", onItem((*Server).listItemLabels)),
		newRoute("DELETE ~/issues/{issue_number}/labels/{name}", onItem((*Server).removeLabel)),
		newRoute("GET ~/issues/{issue_number}/events", onItem((*Server).listEvents)),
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
