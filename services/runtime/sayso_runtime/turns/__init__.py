"""What a turn reads when it is claimed, and what it stores when it is finished."""
